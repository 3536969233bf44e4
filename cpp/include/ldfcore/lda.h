// Linear discriminant analysis: Fisher's directions, and the Bayes rule for Gaussian classes with
// one covariance.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "ldfcore/linear_model.h"
#include "ldfcore/scatter.h"

namespace ldfcore {

struct LdaParameters {
  /// The log posteriors, up to a term common to all classes.
  LinearParameters discriminants;
  std::vector<double> priors;
  Matrix means;
  /// The prior-weighted mean, which transform() maps to zero.
  std::vector<double> centre;
  /// One a row, of unit variance within classes, best first: min(classes - 1, features) of them.
  Matrix directions;
  /// Between-class over within-class variance along each direction.
  std::vector<double> eigenvalues;
  /// costs(true class, predicted class), or empty for the plain error rate.
  Matrix costs;
};

/// Immutable; copies share their data.
class LdaModel {
 public:
  /// Throws std::invalid_argument if the parameters contradict each other.
  explicit LdaModel(LdaParameters parameters);

  const LdaParameters& parameters() const;
  const std::vector<int>& classes() const { return linear().classes(); }
  const LinearModel& linear() const;

  Matrix decision_function(const MatrixView& x, const RunOptions& options = {}) const;
  /// The class of least expected cost.
  std::vector<int> predict(const MatrixView& x, const RunOptions& options = {}) const;
  Matrix predict_proba(const MatrixView& x, const RunOptions& options = {}) const;
  Matrix predict_log_proba(const MatrixView& x, const RunOptions& options = {}) const;
  Matrix transform(const MatrixView& x, const RunOptions& options = {}) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

struct LdaOptions : FitOptions {
  /// The covariance is (1 - shrinkage) S + shrinkage * trace(S) / features * I, for the pooled S.
  double shrinkage = 0;
  /// Shrinks towards the diagonal of S instead, by the amount of Ledoit and Wolf (2004).
  bool ledoit_wolf = false;
  /// One a class, in ascending order of label; normalised to sum to 1. Empty means their shares.
  std::vector<double> priors;
  /// See LdaParameters::costs.
  Matrix costs;
};

struct LdaSummary : Summary {
  double shrinkage = 0;
  /// Whether some direction has no spread within classes. The model is then the limit of vanishing
  /// shrinkage on standardised features.
  bool singular = false;
  /// For merging with later rows. Absent when the fit ran in sample space.
  std::optional<Scatter> scatter;
};

Fit<LdaModel, LdaSummary> fit_lda(const MatrixView& x, const std::vector<int>& labels,
                                  const LdaOptions& options = {});

/// From merged statistics. With ledoit_wolf it also needs the sum of ledoit_wolf_moment() over all
/// batches.
Fit<LdaModel, LdaSummary> fit_lda(Scatter scatter, const LdaOptions& options = {},
                                  std::optional<double> moment = {});

/// sum_i weight_i |z_i|^4, where z_i is row i less its class mean, standardised by `scatter`.
double ledoit_wolf_moment(const MatrixView& x, const std::vector<int>& labels,
                          const Scatter& scatter, const FitOptions& options = {});

/// The covariance that a fit with these options and this resulting shrinkage used.
Matrix shrunk_covariance(const Scatter& scatter, double shrinkage, bool ledoit_wolf);

}  // namespace ldfcore
