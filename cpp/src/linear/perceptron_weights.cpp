#include "linear/perceptron_weights.h"

namespace ldfcore {

PerceptronWeights::PerceptronWeights(const Design& x, Index planes, const Matrix& given)
    : x_(&x),
      planes_(planes),
      by_feature_(x.input().is_sparse()
                      ? planes > 3
                      : planes > 4 && x.cols() <= 4 * planes && x.pending_centre() == nullptr),
      stride_(by_feature_ ? round_up(planes, 8) : x.cols()),
      values_((by_feature_ ? x.cols() : planes) * stride_),
      biases_(planes) {
  if (given.rows == 0) return;
  require_shape("the weights to resume from", given, planes, x.cols() + 1);
  for (Index h = 0; h < planes; ++h) biases_[h] = given(h, x.cols());
  for (Index j = 0; j < x.cols(); ++j) {
    for (Index h = 0; h < planes; ++h) values_[at(h, j)] = given(h, j);
  }
}

void PerceptronWeights::score_many(Span<DoubleRow> rows, Index count, double* out) const {
  if (by_feature_) {
    compute::routines<double>().product(
        rows.data, count, 1, {values_.data(), planes_, stride_, x_->cols()}, out, stride_, false);
  }
  for (Index i = 0; i < count; ++i, out += score_stride()) {
    for (Index h = 0; h < planes_ && !by_feature_; ++h) {
      routines_->dots(&rows[i], 1, h == 0 ? rows.size - 1 - i : 0, x_->pending_centre(),
                      &values_[at(h, 0)], out + h);
    }
    for (Index h = 0; h < planes_; ++h) out[h] += biases_[h];
  }
}

void PerceptronWeights::add(const DoubleRow& row, Index plane, double factor) {
  biases_[plane] += factor;
  if (!by_feature_)
    return routines_->add_rows(&row, 1, x_->pending_centre(), &factor, &values_[at(plane, 0)]);
  for (Index k = 0; k < row.size; ++k)
    values_[(row.columns != nullptr ? row.columns[k] : k) * stride_ + plane] +=
        factor * row.values[k];
}

void PerceptronWeights::add(const PerceptronWeights& other, double factor) {
  map(values_) += factor * map(other.values_);
  map(biases_) += factor * map(other.biases_);
}

Matrix PerceptronWeights::to_matrix() const {
  Matrix out(planes_, x_->cols() + 1);
  for (Index j = 0; j < x_->cols(); ++j) {
    for (Index h = 0; h < planes_; ++h) out(h, j) = values_[at(h, j)];
  }
  map(out).col(x_->cols()) = map(biases_);
  return out;
}

}  // namespace ldfcore
