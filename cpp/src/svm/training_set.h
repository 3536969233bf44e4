// The rows of an SVM fit: checked, with equal ones merged, and grouped by class.
#pragma once

#include <vector>

#include "core/distinct.h"
#include "ldfcore/svm.h"
#include "svm/smo.h"

namespace ldfcore {

struct TrainingSet {
  TrainingSet(const MatrixView& view, const std::vector<int>& labels, const SvmOptions& options,
              Context& context);

  Index class_count() const { return targets.class_count(); }
  Span<RowId> rows_of(int c) const {
    return Span(rows).part(class_starts[c], class_starts[c + 1] - class_starts[c]);
  }
  /// The dual of class a, labelled +1, against class b, from a start of zero.
  DualProblem pair_problem(int a, int b, double c) const;

  Input x;
  Targets targets;
  DistinctRows distinct;
  std::vector<RowId> rows;  // The distinct ones, class by class.
  std::vector<Index> class_starts;
  std::vector<double> weights;  // By row number: the total of the row's group.
};

}  // namespace ldfcore
