#include <algorithm>

#include "core/affine_map.h"
#include "core/targets.h"
#include "ldfcore/linear_model.h"

namespace ldfcore {
namespace {

LinearParameters checked(LinearParameters p) {
  check_model_classes(p.classes);
  const Index count = hyperplane_count(length(p.classes));
  require_shape("the weights of a linear model", p.weights, count,
                std::max<Index>(p.weights.cols, 1));
  require(length(p.intercepts) == count, "a linear model needs one intercept a hyperplane");
  require_all_finite("the intercepts of a linear model", p.intercepts);
  return p;
}

/// A zero normal has no hyperplane: everything on its side is infinitely far.
double quotient(double value, double norm) { return value == 0 ? 0 : value / norm; }

}  // namespace

struct LinearModel::State {
  explicit State(LinearParameters given) : parameters(checked(std::move(given))) {}

  const LinearParameters parameters;
  const AffineMap scores{parameters.weights, parameters.intercepts};
};

LinearModel::LinearModel(LinearParameters parameters)
    : state_(std::make_shared<State>(std::move(parameters))) {}

const LinearParameters& LinearModel::parameters() const { return state_->parameters; }

Matrix LinearModel::decision_function(const MatrixView& x, const RunOptions& options) const {
  return state_->scores.of(x, options);
}

std::vector<int> LinearModel::predict(const MatrixView& x, const RunOptions& options) const {
  std::vector<int> out(std::max<Index>(x.rows(), 0));
  state_->scores.for_each(x, options, [&](Index first, const Matrix& values) {
    const std::vector<int> best = best_classes(values, classes());
    std::copy(best.begin(), best.end(), out.begin() + first);
  });
  return out;
}

Matrix LinearModel::distance(const MatrixView& x, const RunOptions& options) const {
  Matrix values = decision_function(x, options);
  const Vector norms = map(parameters().weights).rowwise().norm();
  for (Index i = 0; i < values.rows; ++i) {
    for (Index j = 0; j < values.cols; ++j) values(i, j) = quotient(values(i, j), norms[j]);
  }
  return values;
}

double LinearModel::margin(const MatrixView& x, const std::vector<int>& labels,
                           const RunOptions& options) const {
  require(length(labels) == x.rows(), "y has ", labels.size(), " labels, but X has ", x.rows(),
          " rows");
  const Matrix values = decision_function(x, options);
  const Matrix& weights = parameters().weights;
  // For each class, its least lead over each other one.
  Matrix leads(length(classes()), values.cols);
  map(leads).setConstant(kInfinity);
  for (Index i = 0; i < values.rows; ++i) {
    const auto found = std::lower_bound(classes().begin(), classes().end(), labels[i]);
    require(found != classes().end() && *found == labels[i],
            "y has a label that the model lacks, at row ", i);
    const Index own = found - classes().begin();
    for (Index j = 0; j < values.cols; ++j) {
      const double lead =
          values.cols == 1 ? double(2 * own - 1) * values(i, 0) : values(i, own) - values(i, j);
      leads(own, j) = std::min(leads(own, j), lead);
    }
  }
  if (values.cols == 1) return quotient(map(leads).minCoeff(), map(weights).norm());
  double least = kInfinity;
  for (Index a = 0; a < leads.rows; ++a) {
    for (Index b = 0; b < leads.rows; ++b) {
      if (a != b)
        least = std::min(least,
                         quotient(leads(a, b), (row_of(weights, a) - row_of(weights, b)).norm()));
    }
  }
  return least;
}

}  // namespace ldfcore
