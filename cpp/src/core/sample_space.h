// With more features than rows, every useful weight vector lies in the span of the rows. A linear
// method can then run on the rows' coordinates in an orthonormal basis of that span, which keep
// all distances and need no features x features matrix.
#pragma once

#include <optional>

#include "core/cholesky.h"
#include "core/design.h"

namespace ldfcore {

class SampleSpace {
 public:
  /// The span of these rows of the design with each column multiplied by its factor, if any.
  SampleSpace(const Design& x, Span<RowId> rows, Vector factors, Context& context);

  /// Row k is for rows[k]. There is at least one column.
  const Matrix& coordinates() const { return coordinates_; }
  /// For each row v of `directions`, the w with (design row) . w = (its coordinates) . v.
  Matrix lift(const Matrix& directions, Context& context) const;

  /// The inverse, for one w. It drops what lies outside the span.
  Vector project(const Vector& w, Context& context) const;

 private:
  /// Calls use(first feature, features x rows) on these blocks of the scaled rows.
  template <class Use>
  void for_each_block(Index begin, Index end, const Use& use) const;
  /// Sums what add(first feature, block, sum) adds to `size` values.
  template <class Add>
  Vector sum_over_blocks(double cycles_a_feature, Index size, Context& context,
                         const Add& add) const;
  Index block_count() const;
  /// Of the scaled rows, with a weight for each feature.
  Matrix dot_products(const Vector& weights, Context& context) const;
  Vector feature_squares(Context& context) const;
  void orthogonalise_rows(const Vector& squares, Context& context);

  Design x_;
  std::vector<RowId> rows_;
  Vector factors_;
  /// Features x rows. Absent for dense rows, which are transposed block by block when needed.
  std::optional<Samples> transposed_;
  Matrix coordinates_;
  /// Absent when `transposed_` has been replaced by the basis itself.
  std::optional<Cholesky> cholesky_;
};

/// The estimated cycles of making a SampleSpace.
double sample_space_cycles(const Design& x, Index rows);

/// Small problems stay in feature space, where the fit can be continued with more rows.
inline bool prefers_sample_space(Index rows, Index cols) { return cols > rows && cols > 128; }

}  // namespace ldfcore
