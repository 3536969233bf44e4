#pragma once

#include "core/algebra.h"
#include "core/context.h"

namespace ldfcore {

struct Spectrum {
  Vector values;   // Descending.
  Matrix vectors;  // One a row.
};

Spectrum symmetric_spectrum(const Matrix& a, Context& context);

/// Orthonormal rows that span the columns, leaving out those with less than `tolerance` of their
/// length outside the span of the earlier ones.
Matrix orthonormal_basis(const Eigen::MatrixXd& columns, Context& context,
                         double tolerance = 8 * kEpsilon);

}  // namespace ldfcore
