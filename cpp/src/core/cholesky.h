// Rank-revealing Cholesky factorisation of a positive semidefinite matrix.
#pragma once

#include <vector>

#include "core/algebra.h"
#include "core/buffer.h"
#include "core/context.h"

namespace ldfcore {

/// With S = diag(scales) and a permutation P, it finds U with P'S(A + diag(ridge))SP = U'U, and
/// stops at the first pivot below `tolerance`. The variables up to there are "kept", and the rest
/// depend on them. T = SP inverse(U) whitens the kept ones: T'AT = I.
class Cholesky {
 public:
  struct Options {
    double tolerance = 1e-13;
    Vector ridge = {};   // Empty means zero.
    Vector scales = {};  // Empty means those that give a unit diagonal.
  };

  Cholesky(const Matrix& a, const Options& options, Context& context);

  Index size() const { return scales_.size(); }
  Index rank() const { return rank_; }
  /// The variables, kept ones first.
  const std::vector<Index>& order() const { return order_; }
  const Vector& scales() const { return scales_; }

  /// T'b, of rank() values.
  Vector whiten(const Vector& b) const;
  /// Tv, which is zero for dependent variables. Trailing zeros of v may be left off.
  Vector unwhiten(Vector v) const;
  Vector solve(const Vector& b) const { return unwhiten(whiten(b)); }
  /// At full rank: T'AT for a symmetric A, down to the blocks of 8 x 8 on the diagonal.
  Matrix whiten_both_sides(Matrix a, Context& context) const {
    a = substitute(a, Sweep::forward, context);
    return substitute(a, Sweep::to_diagonal, context);
  }
  /// TR', for many rows R at once.
  Matrix unwhiten(const Matrix& rows, Context& context) const {
    return substitute(rows, Sweep::backward, context);
  }
  /// The rows of T'.
  Matrix whitener(Context& context) const;
  /// Column `position` of U, unscaled: A[order[p], order[q]] = column(p) . column(q).
  Vector column(Index position) const;
  /// A row for each dependent variable whose scale is not zero: 1 there, and annihilated by A.
  Matrix null_vectors() const;

 private:
  enum class Sweep : std::uint8_t { forward, to_diagonal, backward };
  double* row(Index i) const { return factor_.data() + i * stride_; }
  void swap_variables(Index a, Index b);
  /// T'R' forward, and TR' backward.
  Matrix substitute(const Matrix& rows, Sweep sweep, Context& context) const;
  void solve_panel(double* panel, Index first, Index last, bool forward) const;

  Vector scales_;
  Index stride_;
  Buffer<double> factor_;
  std::vector<Index> order_;
  Index rank_ = 0;
};

/// The estimated cycles of factorising a matrix of this side.
inline double cholesky_cycles(Index side) { return double(side * side) * (12 + double(side) / 80); }

}  // namespace ldfcore
