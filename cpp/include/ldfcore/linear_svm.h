// The linear SVM: minimise 1/2 |w|^2 + c sum_i weight_i loss(1 - y_i (w.x_i + intercept)).
// The intercept is not penalised. More than two classes are each fitted against the rest.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ldfcore/linear_model.h"

namespace ldfcore {

enum class Loss : std::uint8_t { hinge, squared_hinge };

struct LinearSvmOptions : IterativeOptions {
  /// Infinity asks for a hard margin.
  double c = 1;
  Loss loss = Loss::squared_hinge;
  /// Converged when primal - dual <= tolerance * primal, at a feasible dual point.
  double tolerance = 1e-4;
  bool fit_intercept = true;
  ClassWeight class_weight;
  /// An earlier model to start from; ignored unless it has the same classes and width.
  std::optional<LinearModel> start;
  /// Its multipliers, if it was fitted to the same rows.
  Matrix start_multipliers;
};

struct GapSummary : Summary {
  /// The primal, summed over hyperplanes.
  double objective = 0;
  /// (primal - dual) / primal for the worst hyperplane.
  double gap = 0;
  /// 1 / |w| for each hyperplane.
  std::vector<double> margins;
};

struct LinearSvmSummary : GapSummary {
  /// The alpha of w = sum_i alpha_i y_i x_i: a row for each hyperplane, a column for each input
  /// row.
  Matrix multipliers;
  /// max(0, 1 - y_i g(x_i)) in the same shape; 0 for rows of weight 0.
  Matrix slacks;
  /// The rows with a positive multiplier.
  std::vector<Index> support;
};

Fit<LinearModel, LinearSvmSummary> fit_linear_svm(const MatrixView& x,
                                                  const std::vector<int>& labels,
                                                  const LinearSvmOptions& options = {});

}  // namespace ldfcore
