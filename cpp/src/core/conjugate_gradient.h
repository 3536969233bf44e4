#pragma once

#include <functional>

#include "core/algebra.h"
#include "core/monitor.h"

namespace ldfcore {

struct IterativeSolution {
  Vector x;
  Index iterations = 0;
  bool converged = false;
};

/// Solves Ax = right from zero, until |residual| <= tolerance |right| in the norm of the diagonal
/// preconditioner, whose inverse is given. Without one (empty), x has the least norm.
IterativeSolution conjugate_gradient(const std::function<Vector(const Vector&)>& times_a,
                                     const Vector& right, const Vector& preconditioner,
                                     double tolerance, Index max_iterations, Monitor& monitor);

}  // namespace ldfcore
