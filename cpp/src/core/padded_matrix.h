// A scratch matrix that the product routine can read and write without packing.
#pragma once

#include "core/design.h"

namespace ldfcore {

/// Part of a matrix, by rows.
struct Block {
  double* row(Index i) const { return values + i * stride; }
  Block part(Index top, Index left, Index height, Index width) const {
    return {row(top) + left, height, width, stride};
  }

  double* values;
  Index rows, cols, stride;
};

/// Zeros at first. Each row has at least eight spare values at its end.
class PaddedMatrix : public Block {
 public:
  PaddedMatrix(Index height, Index width)
      : Block{nullptr, height, width, (round_up(width, 8) + 8) | 8}, memory_(rows * stride) {
    values = memory_.data();
    std::fill_n(values, rows * stride, 0.0);
  }

  Eigen::Map<Vector> vector(Index i) const { return {row(i), cols}; }

 private:
  Buffer<double> memory_;
};

/// out += left right, on this thread. It takes the columns of `right` and `out` up to a multiple
/// of 8.
inline void add_product(const Block& left, const Block& right, const Block& out) {
  std::vector<DoubleRow> rows(left.rows);
  for (Index i = 0; i < left.rows; ++i) rows[i].values = left.row(i);
  compute::routines<double>().product(rows.data(), left.rows, 1,
                                      {right.values, right.cols, right.stride, right.rows},
                                      out.values, out.stride, true);
}

}  // namespace ldfcore
