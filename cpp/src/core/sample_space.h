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
  void orthogonalise_rows(Context& context);

  Vector factors_;
  Samples transposed_;  // Features x rows.
  Matrix coordinates_;
  /// Absent when `transposed_` has been replaced by the basis itself.
  std::optional<Cholesky> cholesky_;
};

/// The estimated cycles of making a SampleSpace.
double sample_space_cycles(const Design& x, Index rows);

/// Small problems stay in feature space, where the fit can be continued with more rows.
inline bool prefers_sample_space(Index rows, Index cols) { return cols > rows && cols > 128; }

}  // namespace ldfcore
