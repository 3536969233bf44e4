// SvmModel: from pairwise values to scores and classes.
#include <algorithm>
#include <numeric>

#include "core/affine_map.h"
#include "core/multiclass.h"
#include "core/softmax.h"
#include "ldfcore/svm.h"
#include "svm/calibration.h"
#include "svm/evaluator.h"
#include "svm/kernel_formula.h"

namespace ldfcore {
namespace {

SvmParameters checked(SvmParameters p) {
  check_kernel(p.kernel);
  check_model_classes(p.classes);
  const Index classes = length(p.classes), count = length(p.support);
  require(p.kernel.gamma.has_value() && p.features > 0, "an SVM needs its gamma and its width");
  require(length(p.intercepts) == classes * (classes - 1) / 2 &&
              p.margins.size() == p.intercepts.size(),
          "an SVM needs an intercept and a margin for each pair of classes");
  const auto within = [](const std::vector<Index>& values, Index end) {
    return std::all_of(values.begin(), values.end(), [&](Index v) { return v >= 0 && v < end; });
  };
  require(length(p.support_counts) == classes && within(p.support_counts, count + 1) &&
              std::accumulate(p.support_counts.begin(), p.support_counts.end(), Index(0)) == count,
          "the support vector counts of an SVM do not add up");
  require_shape("the coefficients of an SVM", p.coefficients, classes - 1, count);
  require_all_finite("the intercepts of an SVM", p.intercepts);
  if (p.sigmoids.rows != 0 || !p.sigmoids.values.empty())
    require_shape("the sigmoids of an SVM", p.sigmoids, length(p.intercepts), 2);
  require(
      p.centre.empty() || (p.kernel.type == KernelType::linear && length(p.centre) == p.features),
      "only a linear SVM has a centre, of its own width");
  require_all_finite("the centre of an SVM", p.centre);
  const bool precomputed = p.kernel.type == KernelType::precomputed;
  const MatrixView vectors = p.support_vectors.view();
  require(vectors.rows() == count && vectors.cols() == (precomputed ? 0 : p.features) &&
              within(p.support, precomputed ? p.features : std::numeric_limits<Index>::max()),
          "the support vectors of an SVM have the wrong shape or indices");
  if (count > 0 && !precomputed) static_cast<void>(Input(vectors));
  return p;
}

Hyperplanes hyperplanes_of(const SvmParameters& p) {
  Hyperplanes planes{Matrix(length(p.intercepts), p.features), p.intercepts};
  if (p.support.empty()) return planes;
  const Input vectors(p.support_vectors.view());
  const RowFormat format = centred_on(p.centre, p.features);
  RowReader reader(vectors);
  const Index count = length(p.classes);
  for (Index c = 0, j = 0; c < count; ++c) {
    for (const Index end = j + p.support_counts[c]; j < end; ++j) {
      const RowView row = reader.read(j);
      for (Index o = 0; o + 1 < count; ++o) {
        const double coefficient = p.coefficients(o, j);
        if (coefficient == 0) continue;
        double* normal = planes.normals.row(pair_of(count, c, o));
        subtract_centre(row, format,
                        [&](Index f, double value) { normal[f] += coefficient * value; });
      }
    }
  }
  if (!p.centre.empty()) map(planes.intercepts) -= map(planes.normals) * map(p.centre);
  return planes;
}

void require_calibrated(const SvmParameters& p) {
  require(p.sigmoids.rows > 0, "this SVM was fitted without probability");
}

/// Votes for each class; `with_confidence` adds its summed values squeezed into (-1/3, 1/3).
Matrix tally(const Matrix& pairwise, Index classes, bool with_confidence) {
  Matrix scores(pairwise.rows, hyperplane_count(classes));
  std::vector<double> sums(classes);
  for (Index i = 0; i < pairwise.rows; ++i) {
    const double* value = pairwise.row(i);
    double* votes = scores.row(i);
    if (classes == 2) {
      *votes = -*value;
      continue;
    }
    std::fill(sums.begin(), sums.end(), 0);
    for (Index a = 0; a < classes; ++a) {
      double won = 0, sum = 0;
      for (Index b = a + 1; b < classes; ++b, ++value) {
        const double win = *value >= 0 ? 1 : 0;
        won += win;
        sum += *value;
        votes[b] += 1 - win;
        sums[b] -= *value;
      }
      sum += sums[a];
      votes[a] += won + (with_confidence ? sum / (3 * (std::abs(sum) + 1)) : 0);
    }
  }
  return scores;
}

}  // namespace

struct SvmModel::State {
  explicit State(SvmParameters given) : parameters(checked(std::move(given))) {
    // Hyperplanes predict faster than support vectors, unless they would be far larger.
    const double stored = std::visit([](const auto& values) { return double(values.size()); },
                                     parameters.support_vectors.values);
    if (parameters.kernel.type != KernelType::linear ||
        double(parameters.intercepts.size()) * double(parameters.features) > 8 * stored)
      return;
    planes = hyperplanes_of(parameters);
    plane_values.emplace(planes->normals, planes->intercepts);
  }

  void evaluate(const MatrixView& x, const RunOptions& options,
                const SvmEvaluator::Sink& sink) const {
    if (plane_values) return plane_values->for_each(x, options, sink);
    const Input input(x, parameters.features);
    Context context(options);
    input.require_finite(context);
    evaluator.evaluate(input, context, [&](Index first, const Matrix& values) {
      sink(first, values);
      context.monitor().advance(double(values.rows) / double(x.rows()));
    });
  }

  /// The rows of transform(pairwise values), which has `cols` columns.
  template <class Transform>
  Matrix collect(const MatrixView& x, const RunOptions& options, Index cols,
                 const Transform& transform) const {
    Matrix out(std::max<Index>(x.rows(), 0), cols);
    evaluate(x, options, [&](Index first, const Matrix& values) {
      const Matrix part = transform(values);
      std::copy(part.values.begin(), part.values.end(), out.row(first));
    });
    return out;
  }

  Matrix scores(const Matrix& pairwise) const {
    const Index classes = length(parameters.classes);
    return parameters.sigmoids.rows > 0 ? calibrated_scores(pairwise, parameters.sigmoids, classes)
                                        : tally(pairwise, classes, true);
  }

  std::vector<int> classify(const MatrixView& x, const RunOptions& options, bool break_ties) const {
    std::vector<int> out(std::max<Index>(x.rows(), 0));
    evaluate(x, options, [&](Index first, const Matrix& values) {
      const std::vector<int> part = best_classes(
          break_ties ? scores(values) : tally(values, length(parameters.classes), false),
          parameters.classes);
      std::copy(part.begin(), part.end(), out.begin() + first);
    });
    return out;
  }

  const SvmParameters parameters;
  const SvmEvaluator evaluator{parameters};
  std::optional<Hyperplanes> planes;
  std::optional<AffineMap> plane_values;
};

SvmModel::SvmModel(SvmParameters parameters)
    : state_(std::make_shared<State>(std::move(parameters))) {}

const SvmParameters& SvmModel::parameters() const { return state_->parameters; }

Matrix SvmModel::pairwise_values(const MatrixView& x, const RunOptions& options) const {
  return state_->collect(x, options, length(parameters().intercepts),
                         [](const Matrix& values) { return values; });
}

Matrix SvmModel::decision_function(const MatrixView& x, const RunOptions& options) const {
  const Index count = length(classes());
  return state_->collect(x, options, hyperplane_count(count),
                         [&](const Matrix& values) { return state_->scores(values); });
}

std::vector<int> SvmModel::predict(const MatrixView& x, const RunOptions& options) const {
  return state_->classify(x, options, true);
}

std::vector<int> SvmModel::predict_by_votes(const MatrixView& x, const RunOptions& options) const {
  return state_->classify(x, options, false);
}

Matrix SvmModel::predict_proba(const MatrixView& x, const RunOptions& options) const {
  require_calibrated(parameters());
  return softmax(decision_function(x, options));
}

Matrix SvmModel::predict_log_proba(const MatrixView& x, const RunOptions& options) const {
  require_calibrated(parameters());
  return log_softmax(decision_function(x, options));
}

Hyperplanes SvmModel::hyperplanes() const {
  require(parameters().kernel.type == KernelType::linear,
          "only an SVM with a linear kernel has hyperplanes");
  return state_->planes ? *state_->planes : hyperplanes_of(parameters());
}

}  // namespace ldfcore
