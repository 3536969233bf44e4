#include "core/softmax.h"

#include "core/algebra.h"

namespace ldfcore {
namespace {

/// One column a class, with each row's largest at zero.
Matrix levelled(Matrix scores) {
  if (scores.cols == 1) {
    Matrix both(scores.rows, 2);
    map(both).col(1) = map(scores.values);
    scores = std::move(both);
  }
  for (Index i = 0; i < scores.rows; ++i) row_of(scores, i).array() -= row_of(scores, i).maxCoeff();
  return scores;
}

}  // namespace

Matrix softmax(Matrix scores) {
  scores = levelled(std::move(scores));
  auto values = map(scores.values).array();
  values = (values < -700).select(0, Eigen::ArrayXd(values.max(-700.0).exp()));
  for (Index i = 0; i < scores.rows; ++i) row_of(scores, i) /= row_of(scores, i).sum();
  return scores;
}

Matrix log_softmax(Matrix scores) {
  scores = levelled(std::move(scores));
  for (Index i = 0; i < scores.rows; ++i) {
    row_of(scores, i).array() -= std::log(row_of(scores, i).array().max(-700.0).exp().sum());
  }
  return scores;
}

}  // namespace ldfcore
