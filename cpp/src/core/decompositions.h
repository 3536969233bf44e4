#pragma once

#include "core/algebra.h"
#include "core/context.h"

namespace ldfcore {

struct Spectrum {
  Vector values;
  Matrix vectors;  // One a row.
};

/// The values descend. It needs `a` only down to the blocks of 8 x 8 on the diagonal.
Spectrum symmetric_spectrum(Matrix a, Context& context);
/// In no order. beside[k] lies between diagonal[k] and diagonal[k + 1], and no entry is far
/// above 1.
Spectrum tridiagonal_spectrum(const Vector& diagonal, const Vector& beside, Context& context);

/// Orthonormal rows that span the columns, leaving out those with less than `tolerance` of their
/// length outside the span of the earlier ones. A time limit cuts it short.
Matrix orthonormal_basis(const Eigen::MatrixXd& columns, Context& context,
                         double tolerance = 8 * kEpsilon);

}  // namespace ldfcore
