// Labels and weights, checked and numbered.
#pragma once

#include <vector>

#include "core/input.h"
#include "ldfcore/fit.h"

namespace ldfcore {

/// Rows of weight 0 are absent, and so is a class that has no other rows.
struct Targets {
  Index class_count() const { return static_cast<Index>(classes.size()); }
  /// The sample weight times the class factor.
  double weight(Index row) const {
    return class_of[row] < 0 ? 0 : sample_weight[row] * class_factors[class_of[row]];
  }

  std::vector<int> classes;           // Labels, ascending.
  std::vector<int> class_of;          // For each row an index into `classes`, or -1 if absent.
  std::vector<RowId> rows;            // Those present, ascending.
  std::vector<double> sample_weight;  // For each row.
  std::vector<double> class_factors;
  std::vector<double> class_totals;  // Of the sample weights.
};

/// Requires at least `least_classes` classes.
Targets make_targets(Index rows, const std::vector<int>& labels,
                     const std::vector<double>& sample_weight, const ClassWeight& class_weight = {},
                     Index least_classes = 2);

/// For each row of `scores` the class of its largest score, or by sign if there is one column.
std::vector<int> best_classes(const Matrix& scores, const std::vector<int>& classes);

/// Requires at least two labels, strictly ascending.
void check_model_classes(const std::vector<int>& classes);

}  // namespace ldfcore
