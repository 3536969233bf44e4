// Solves (S + alpha I) w = right side, where S is the scatter of rows about their mean, for the w
// of least norm.
#pragma once

#include "core/cholesky.h"
#include "core/targets.h"
#include "discriminant/responses.h"

namespace ldfcore {

class NormalEquations {
 public:
  /// From S alone, which resolves columns that are dependent to within about 1e-6.
  NormalEquations(const Matrix& scatter, double alpha, Context& context);
  /// Forming S squares the condition number. So the nearly dependent directions are measured again
  /// on the rows themselves, as in CholeskyQR2, which resolves them to about 1e-12.
  NormalEquations(const Matrix& scatter, double alpha, const LeastSquares& problem,
                  const Vector& mean, Context& context);

  Vector solve(const Vector& right) const;
  /// Rows t_k such that sum_k t_k t_k' is a generalised inverse of S + alpha I.
  Matrix whitener(Context& context) const;

 private:
  void set_null_space(const Matrix& directions, Context& context);

  Cholesky factor_;
  Matrix recovered_;   // Further rows of the whitener.
  Matrix null_basis_;  // Orthonormal rows.
};

}  // namespace ldfcore
