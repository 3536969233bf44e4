#pragma once

#include "core/design.h"
#include "core/targets.h"

namespace ldfcore {

/// Weighted means and summed squared deviations of the design's columns, for each group of rows.
struct ColumnMoments {
  /// The summed squares about zero, where there is one group.
  Vector raw_squares() const { return squares + counts[0] * row_of(means, 0).cwiseAbs2(); }

  Vector counts;
  Matrix means;    // Groups x columns.
  Vector squares;  // About the group means, summed over groups.
};

/// `weights` and `groups` go by row number; without `groups` there is one.
ColumnMoments column_moments(const Design& x, Span<RowId> rows, const double* weights,
                             const int* groups, Index group_count, Context& context);

/// Of the caller's own columns, under the sample weights: in one group, or in one a class.
ColumnMoments raw_column_moments(const Input& x, const Targets& targets, Context& context,
                                 bool by_class = false);

}  // namespace ldfcore
