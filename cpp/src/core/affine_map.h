// x -> Wx + offsets on a caller's rows: the scoring step of the linear models.
#pragma once

#include "core/projection.h"

namespace ldfcore {

class AffineMap {
 public:
  /// `weights` must outlive the map.
  AffineMap(const Matrix& weights, std::vector<double> offsets)
      : weights_(weights), offsets_(std::move(offsets)), projection_(weights) {}

  /// Checks x, and calls use(first row, values) on a few rows at a time, from several threads.
  void for_each(const MatrixView& x, const RunOptions& options,
                const std::function<void(Index, Matrix&)>& use) const;
  Matrix of(const MatrixView& x, const RunOptions& options) const;

 private:
  const Matrix& weights_;
  std::vector<double> offsets_;
  Projection projection_;
};

}  // namespace ldfcore
