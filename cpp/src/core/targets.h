// Labels and weights, checked and numbered.
#pragma once

#include <Eigen/Core>
#include <algorithm>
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

  /// The sample weights of `rows`.
  std::vector<double> present_weights() const;
  /// The targets of an input that holds just `rows`.
  Targets of_present_rows() const;

  std::vector<int> classes;           // Labels, ascending.
  std::vector<int> class_of;          // For each row an index into `classes`, or -1 if absent.
  std::vector<RowId> rows;            // Those present, ascending.
  std::vector<double> sample_weight;  // For each row.
  std::vector<double> class_factors;
  std::vector<double> class_totals;  // Of the sample weights.
};

void check_class_count(Index classes, Index rows, Index least);

/// From the total sample weight of each class.
std::vector<double> class_factors(const std::vector<int>& classes,
                                  const std::vector<double>& totals,
                                  const ClassWeight& class_weight);

/// Requires at least `least_classes` classes: 0, 1 or 2.
Targets make_targets(Index rows, const std::vector<int>& labels,
                     const std::vector<double>& sample_weight, const ClassWeight& class_weight = {},
                     Index least_classes = 2);

/// Two classes share one hyperplane. More get one each, against the rest.
inline Index hyperplane_count(Index classes) { return classes == 2 ? 1 : classes; }
inline Index positive_class(Index classes, Index hyperplane) {
  return classes == 2 ? 1 : hyperplane;
}

/// The class of the largest score, or by sign if there is one.
inline Index best_class(const double* scores, Index count) {
  if (count == 1) return Index(*scores > 0);
  // The value first and then its place: that has no branch to mispredict at each new maximum.
  const double largest = Eigen::Map<const Eigen::VectorXd>(scores, count).maxCoeff();
  return std::find(scores, scores + count - 1, largest) - scores;
}

/// The label of best_class() for each row.
std::vector<int> best_classes(const Matrix& scores, const std::vector<int>& classes);

/// Requires at least two labels, strictly ascending.
void check_model_classes(const std::vector<int>& classes);

}  // namespace ldfcore
