// The minimum squared error discriminant: minimise
//   sum_i weight_i (w.x_i + intercept - y_i b_i)^2 + alpha |w|^2,   y_i = +1 or -1,
// taking the least |w| where several do. More than two classes get one such fit each.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ldfcore/linear_model.h"
#include "ldfcore/scatter.h"

namespace ldfcore {

enum class Margins : std::uint8_t {
  ones,
  fisher,  ///< b_i = n / (size of row i's side), which gives Fisher's direction.
};

struct MseOptions : FitOptions {
  double alpha = 0;
  /// If not empty, alpha is the one of these with the best exact leave-one-out accuracy, and then
  /// the least leave-one-out squared error.
  std::vector<double> alphas;
  /// The same, from a grid that follows the scale of the data.
  bool auto_alpha = false;
  Margins margins = Margins::ones;
  /// One b a row, in place of `margins`.
  std::vector<double> b;
};

struct MseSummary : Summary {
  double alpha = 0;
  /// Set when alpha was chosen.
  std::optional<double> loo_accuracy;
  /// For merging with later rows. Absent unless the fit formed it and `b` is empty.
  std::optional<Scatter> scatter;
};

Fit<LinearModel, MseSummary> fit_mse(const MatrixView& x, const std::vector<int>& labels,
                                     const MseOptions& options = {});

/// From merged statistics, which allow neither `b` nor choosing alpha.
Fit<LinearModel, MseSummary> fit_mse(Scatter scatter, const MseOptions& options = {});

}  // namespace ldfcore
