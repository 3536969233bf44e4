#include <algorithm>

#include "core/affine_map.h"
#include "core/softmax.h"
#include "core/targets.h"
#include "ldfcore/lda.h"

namespace ldfcore {
namespace {

LdaParameters checked(LdaParameters p) {
  const Index classes = length(p.discriminants.classes), cols = p.discriminants.weights.cols;
  require_shape("the class means", p.means, classes, cols);
  require_shape("the discriminant directions", p.directions, std::min(classes - 1, cols), cols);
  require(length(p.priors) == classes && length(p.centre) == cols &&
              length(p.eigenvalues) == p.directions.rows,
          "the priors, centre or eigenvalues of an LDA model have the wrong length");
  if (p.costs.rows != 0 || !p.costs.values.empty())
    require_shape("costs", p.costs, classes, classes);
  return p;
}

std::vector<double> offsets_of(const LdaParameters& p) {
  std::vector<double> offsets;
  for (Index k = 0; k < p.directions.rows; ++k)
    offsets.push_back(-row_of(p.directions, k).dot(map(p.centre)));
  return offsets;
}

}  // namespace

struct LdaModel::State {
  explicit State(LdaParameters given)
      : linear(given.discriminants), parameters(checked(std::move(given))) {}

  const LinearModel linear;
  const LdaParameters parameters;
  const AffineMap projection{parameters.directions, offsets_of(parameters)};
};

LdaModel::LdaModel(LdaParameters parameters)
    : state_(std::make_shared<State>(std::move(parameters))) {}

const LdaParameters& LdaModel::parameters() const { return state_->parameters; }
const LinearModel& LdaModel::linear() const { return state_->linear; }

Matrix LdaModel::decision_function(const MatrixView& x, const RunOptions& options) const {
  return linear().decision_function(x, options);
}

std::vector<int> LdaModel::predict(const MatrixView& x, const RunOptions& options) const {
  const Matrix& costs = parameters().costs;
  if (costs.values.empty()) return linear().predict(x, options);
  Context context(options);
  const Matrix gains = to_matrix(-map(costs).transpose());
  return best_classes(times_transposed(predict_proba(x, options).view(), gains, context),
                      classes());
}

Matrix LdaModel::predict_log_proba(const MatrixView& x, const RunOptions& options) const {
  return log_softmax(decision_function(x, options));
}

Matrix LdaModel::predict_proba(const MatrixView& x, const RunOptions& options) const {
  return softmax(decision_function(x, options));
}

Matrix LdaModel::transform(const MatrixView& x, const RunOptions& options) const {
  return state_->projection.of(x, options);
}

}  // namespace ldfcore
