#include "svm/training_set.h"

#include <numeric>

#include "core/check.h"

namespace ldfcore {

TrainingSet::TrainingSet(const MatrixView& view, const std::vector<int>& labels,
                         const SvmOptions& options, Context& context)
    : x(view),
      targets(make_targets(x.rows(), labels, options.sample_weight, options.class_weight)) {
  constexpr Index kMaxClasses = 2000;
  require(class_count() <= kMaxClasses, "y has ", class_count(),
          " classes; one against one is limited to ", kMaxClasses);
  x.require_finite(context);
  require(options.kernel.type != KernelType::precomputed || x.rows() == x.cols(),
          "Precomputed matrix must be a square matrix. Input is a ", x.rows(), "x", x.cols(),
          " matrix.");

  distinct = options.kernel.type == KernelType::precomputed
                 ? DistinctRows{targets.rows, std::vector<RowId>(x.rows(), -1)}
                 : find_distinct_rows(x, targets, context);

  class_starts.assign(class_count() + 1, 0);
  for (const RowId row : distinct.rows) ++class_starts[targets.class_of[row] + 1];
  std::partial_sum(class_starts.begin(), class_starts.end(), class_starts.begin());
  rows.resize(distinct.rows.size());
  weights.resize(x.rows());
  std::vector<Index> next = class_starts;
  for (const RowId row : distinct.rows) {
    rows[next[targets.class_of[row]]++] = row;
    for (RowId copy = row; copy >= 0; copy = distinct.next[copy])
      weights[row] += targets.weight(copy);
  }
}

DualProblem TrainingSet::pair_problem(int a, int b, double c) const {
  DualProblem problem;
  for (const int side : {a, b}) {
    for (const RowId row : rows_of(side)) {
      const double bound = c * weights[row];
      problem.rows.push_back(row);
      problem.linear.push_back(side == a ? 1 : -1);
      problem.lower.push_back(side == a ? 0 : -bound);
      problem.upper.push_back(side == a ? bound : 0);
    }
  }
  problem.start.assign(problem.rows.size(), 0);
  return problem;
}

}  // namespace ldfcore
