// The right-hand sides y_i b_i of a least squares discriminant, one a hyperplane.
#pragma once

#include <vector>

#include "core/algebra.h"
#include "core/targets.h"
#include "ldfcore/mse.h"

namespace ldfcore {

/// The response of each class for each hyperplane: classes x hyperplanes.
inline Matrix class_responses(const std::vector<double>& counts, Margins margins) {
  const Index classes = length(counts);
  const double total = map(counts).sum();
  Matrix out(classes, hyperplane_count(classes));
  for (Index h = 0; h < out.cols; ++h) {
    const Index own = positive_class(classes, h);
    const bool fisher = margins == Margins::fisher;
    map(out).col(h).setConstant(fisher ? -total / (total - counts[own]) : -1);
    out(own, h) = fisher ? total / counts[own] : 1;
  }
  return out;
}

/// Least squares on the present rows of an input.
struct LeastSquares {
  LeastSquares(const Input& input, const Targets& given, Margins margins,
               std::vector<double> per_row)
      : x(input),
        targets(given),
        by_class(class_responses(given.class_totals, per_row.empty() ? margins : Margins::ones)),
        b(std::move(per_row)),
        means(Vector::Zero(by_class.cols)) {
    for (const RowId row : targets.rows)
      means += targets.sample_weight[row] * margin(row) * row_of(by_class, targets.class_of[row]);
    means /= map(targets.class_totals).sum();
  }

  double margin(RowId row) const { return b.empty() ? 1 : b[row]; }
  double response(RowId row, Index h) const {
    return margin(row) * by_class(targets.class_of[row], h);
  }
  /// weight * (response - its mean) for the present rows.
  Vector weighted_responses(Index h) const {
    Vector out(length(targets.rows));
    for (Index k = 0; k < out.size(); ++k) {
      out[k] = targets.sample_weight[targets.rows[k]] * (response(targets.rows[k], h) - means[h]);
    }
    return out;
  }

  const Input& x;
  const Targets& targets;
  Matrix by_class;
  std::vector<double> b;       // By row number, or empty.
  Vector means;                // Of the responses.
  double rounding = kEpsilon;  // The relative error of the values of x.
};

}  // namespace ldfcore
