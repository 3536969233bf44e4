// The hyperplanes of a perceptron, laid out for scoring and correcting one row at a time.
#pragma once

#include <vector>

#include "core/design.h"

namespace ldfcore {

class PerceptronWeights {
 public:
  /// `given` has each hyperplane's weights and then its bias, or is empty for zeros.
  PerceptronWeights(const Design& x, Index planes, const Matrix& given);

  /// How far apart score() puts the scores of successive rows.
  Index score_stride() const { return by_feature_ ? stride_ : planes_; }
  /// Scores the first `count` rows; the others are the rows to come.
  void score(Span<DoubleRow> rows, Index count, double* out) const {
    if (planes_ > 1) return score_many(rows, count, out);
    routines_->dots(rows.data, count, rows.size - count, x_->pending_centre(), values_.data(), out);
    for (Index i = 0; i < count; ++i) out[i] += biases_[0];
  }
  /// Adds factor * (row, 1) to a hyperplane.
  void add(const DoubleRow& row, Index plane, double factor);
  void add(const PerceptronWeights& other, double factor);
  Matrix to_matrix() const;

 private:
  void score_many(Span<DoubleRow> rows, Index count, double* out) const;
  Index at(Index plane, Index feature) const {
    return by_feature_ ? feature * stride_ + plane : plane * stride_ + feature;
  }

  const Design* x_;
  const compute::VectorRoutines* routines_ = &compute::vector_routines();
  Index planes_;
  /// A row of few values wants many hyperplanes side by side, as in a panel.
  bool by_feature_;
  Index stride_;
  std::vector<double> values_;
  std::vector<double> biases_;
};

}  // namespace ldfcore
