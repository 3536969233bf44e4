// The hyperplanes of a perceptron, laid out for scoring and correcting one row at a time.
#pragma once

#include <vector>

#include "core/design.h"

namespace ldfcore {

class PerceptronWeights {
 public:
  /// `given` has each hyperplane's weights and then its bias, or is empty for zeros.
  PerceptronWeights(const Design& x, Index planes, const Matrix& given);

  /// Scores rows[0]; the others are the rows to come. `out` has room for planes padded to 8.
  void score(Span<DoubleRow> rows, double* out) const;
  /// Adds factor * (row, 1) to a hyperplane.
  void add(const DoubleRow& row, Index plane, double factor);
  /// Becomes a + factor * b.
  void assign(const PerceptronWeights& a, double factor, const PerceptronWeights& b);
  Matrix to_matrix() const;

 private:
  Index at(Index plane, Index feature) const {
    return by_feature_ ? feature * stride_ + plane : plane * stride_ + feature;
  }

  const Design* x_;
  const compute::VectorRoutines* routines_ = &compute::vector_routines();
  Index planes_;
  /// A sparse row reads few features, so it wants all hyperplanes side by side, as in a panel.
  bool by_feature_;
  Index stride_;
  std::vector<double> values_;
  std::vector<double> biases_;
};

}  // namespace ldfcore
