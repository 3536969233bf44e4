// Methods that end with a separating hyperplane or with a proof that there is none.
//
// More than two classes are each tried against the rest.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ldfcore/linear_model.h"

namespace ldfcore {

/// A certificate's two weighted means differ by at most this many standard deviations of a column.
inline constexpr double kCertificateTolerance = 1e-9;

/// Checked on the caller's rows. "Separable" means that the model makes no error on them.
struct Verdict {
  /// Whether every hyperplane separates; unset if that is undecided.
  std::optional<bool> separable;
  /// The same for each hyperplane.
  std::vector<std::optional<bool>> by_hyperplane;
  /// Empty unless `separable` is false. Otherwise a row for each hyperplane, with one weight an
  /// input row: not negative, summing to 1 on each side, and giving both sides the same mean, which
  /// thus lies in both convex hulls. A hyperplane that has no certificate has zeros.
  Matrix certificates;
};

enum class HoKashyapMethod : std::uint8_t {
  newton,   ///< Least squares on the violated rows, which ends in finitely many steps.
  classic,  ///< a = pinv(Y) b and b += 2 rate max(Ya - b, 0), with one factorisation.
};

struct HoKashyapOptions : IterativeOptions {
  HoKashyapMethod method = HoKashyapMethod::newton;
  /// For the classic method: in (0, 1].
  double rate = 0.9;
  /// A certificate is sought once a step lowers the criterion by at most this share of it.
  double tolerance = 1e-6;
};

struct HoKashyapSummary : Summary {
  Verdict verdict;
  /// The criterion, sum_i weight_i (y_i g(x_i) - b_i)^2, summed over hyperplanes.
  double objective = 0;
  /// The criterion after each step.
  std::vector<double> history;
  /// The margins b_i = max(1, y_i g(x_i)), one hyperplane a row.
  Matrix b;
};

/// Minimises the criterion over g and b >= 1.
Fit<LinearModel, HoKashyapSummary> fit_ho_kashyap(const MatrixView& x,
                                                  const std::vector<int>& labels,
                                                  const HoKashyapOptions& options = {});

struct LpOptions : IterativeOptions {
  /// Converged when primal - dual <= tolerance * primal.
  double tolerance = 1e-8;
};

struct LpSummary : Summary {
  Verdict verdict;
  /// The total slack, sum_i weight_i max(0, 1 - y_i g(x_i)), summed over hyperplanes.
  double objective = 0;
  /// (primal - dual) / primal for the worst hyperplane.
  double gap = 0;
};

/// Minimises the total slack by an interior-point method.
Fit<LinearModel, LpSummary> fit_lp(const MatrixView& x, const std::vector<int>& labels,
                                   const LpOptions& options = {});

struct Separability {
  Verdict verdict;
  /// Separates the rows if verdict.separable is true.
  LinearModel model;
};

/// The quickest way to a verdict.
Separability check_separability(const MatrixView& x, const std::vector<int>& labels,
                                const IterativeOptions& options = {});

}  // namespace ldfcore
