// Kernel support vector classification, one class against one.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "ldfcore/fit.h"
#include "ldfcore/kernel.h"
#include "ldfcore/matrix.h"

namespace ldfcore {

/// Everything that defines a trained SVM. Pairs of classes come in the order (0, 1), (0, 2), ...,
/// (1, 2), ...; the value of pair (a, b) is sum_j coefficient_j K(x, support vector j) + intercept,
/// and is positive for class a.
struct SvmParameters {
  Kernel kernel;
  Index features = 0;
  std::vector<int> classes;
  /// Training rows that are support vectors, class by class.
  std::vector<Index> support;
  std::vector<Index> support_counts;
  /// Has no columns for a precomputed kernel.
  Samples support_vectors;
  /// (classes - 1) x support vectors. A vector of class a has its coefficient against class b in
  /// row b if b < a, and in row b - 1 otherwise.
  Matrix coefficients;
  std::vector<double> intercepts;
  /// 1 / |w| for each pair: the distance in feature space from the boundary to either margin.
  std::vector<double> margins;
  /// Empty, or (slope, offset) for each pair: the log odds of class a are slope * value + offset.
  Matrix sigmoids;
  /// For a linear kernel, a point that both x and the support vectors are measured from, so that
  /// offsets cannot cancel. Empty means the origin.
  std::vector<double> centre;
};

/// The value of each pair as normal . x + intercept.
struct Hyperplanes {
  Matrix normals;
  std::vector<double> intercepts;
};

/// An immutable trained SVM; copies share their data. It computes in the precision of its input,
/// except that float32 is widened where its rounding could move a decision value by 0.01.
class SvmModel {
 public:
  /// Throws std::invalid_argument if the parameters contradict each other.
  explicit SvmModel(SvmParameters parameters);

  const SvmParameters& parameters() const;
  const std::vector<int>& classes() const { return parameters().classes; }

  /// One column a pair of classes.
  Matrix pairwise_values(const MatrixView& x, const RunOptions& options = {}) const;
  /// For two classes one column, positive for the second. Otherwise one column a class: its votes,
  /// plus a confidence within 1/3 that breaks ties. A calibrated model gives log odds or log
  /// probabilities instead.
  Matrix decision_function(const MatrixView& x, const RunOptions& options = {}) const;
  /// The class that decision_function favours.
  std::vector<int> predict(const MatrixView& x, const RunOptions& options = {}) const;
  /// The class with most votes, and the first of them in a tie, as in LIBSVM.
  std::vector<int> predict_by_votes(const MatrixView& x, const RunOptions& options = {}) const;
  /// These two need a model fitted with SvmOptions::probability.
  Matrix predict_proba(const MatrixView& x, const RunOptions& options = {}) const;
  Matrix predict_log_proba(const MatrixView& x, const RunOptions& options = {}) const;
  /// For a linear kernel.
  Hyperplanes hyperplanes() const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

struct SvmOptions : IterativeOptions {
  /// The cost in 1/2 |w|^2 + c sum(slack). Infinity asks for a hard margin.
  double c = 1;
  Kernel kernel;
  /// With g_i = y_i - sum_j alpha_j y_j K_ij, the fit has converged when in float64
  /// max(g_i : y_i alpha_i can rise) - min(g_i : y_i alpha_i can fall) <= tolerance.
  double tolerance = 1e-3;
  /// The most that cached kernel rows take, over all threads.
  double cache_megabytes = 200;
  /// Sets aside rows that are far from violating the conditions, until the final check.
  bool shrinking = true;
  ClassWeight class_weight;
  /// Calibrates the model on five folds, which `seed` draws.
  bool probability = false;
  std::uint64_t seed = 0;
  /// An earlier model of the same rows to start from.
  std::optional<SvmModel> start;
};

struct SvmSummary : Summary {
  /// sum(alpha) - 1/2 |w|^2, summed over pairs.
  double objective = 0;
  /// (primal - dual) / primal, both summed over pairs.
  double gap = 0;
  /// The left side of the inequality at SvmOptions::tolerance, for the worst pair.
  double kkt_violation = 0;
  /// The share of kernel rows that came from the cache; 0 where recomputing is cheaper.
  double cache_hit_rate = 0;
  std::vector<std::int64_t> pair_iterations;
  /// The factor that SvmOptions::class_weight gave each class.
  std::vector<double> class_weight;
};

Fit<SvmModel, SvmSummary> fit_svm(const MatrixView& x, const std::vector<int>& labels,
                                  const SvmOptions& options = {});

}  // namespace ldfcore
