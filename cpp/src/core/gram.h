// The weighted Gram routine behind scatter, least squares, Newton and interior-point steps.
#pragma once

#include <vector>

#include "core/design.h"

namespace ldfcore {

/// Adds outer products of blocks of rows to the upper triangle of a matrix.
class OuterProducts {
 public:
  static constexpr Index kBlock = 256;

  struct Term {
    const double* centre = nullptr;  // Subtracted from a dense row.
    double weight = 1;
    double* sum = nullptr;  // If set, gains weight * (row - centre).
  };

  explicit OuterProducts(Index size) : size_(size) {}

  /// Queues weight * (row - centre)(row - centre)' for each row; at most kBlock between flushes.
  void queue(Span<DoubleRow> rows, const Term* terms, Index position);
  /// Adds the first `count` queued terms to `out`, whose rows are padded to a multiple of 8. It may
  /// also write just below the diagonal.
  void flush(Index count, const Term* terms, double* out, Index stride, Context& context);

 private:
  Index size_;
  Buffer<double> packed_{round_up(size_, 32) * (kBlock + 1)};
};

struct Gram {
  Matrix products;  // sum_k weight_k z_k z_k'
  Matrix sums;      // For each group, sum_k weight_k z_k
};

/// Splits the rows of a Gram matrix into groups.
struct Grouping {
  const int* group_of = nullptr;  // By row number.
  Index count = 1;
  /// For dense input, one raw row a group to subtract in place of the design's centre.
  const Matrix* centres = nullptr;
};

/// The estimated cycles of one row in gram().
double gram_row_cycles(const Design& x);

/// z_k is row rows[k] of the design, and weights[k] is not negative.
Gram gram(const Design& x, Span<RowId> rows, const double* weights, Context& context,
          const Grouping& grouping = {});

}  // namespace ldfcore
