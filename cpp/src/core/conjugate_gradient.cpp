#include "core/conjugate_gradient.h"

namespace ldfcore {

IterativeSolution conjugate_gradient(const std::function<Vector(const Vector&)>& times_a,
                                     const Vector& right, const Vector& preconditioner,
                                     double tolerance, Index max_iterations, Monitor& monitor) {
  IterativeSolution out{Vector::Zero(right.size())};
  Vector residual = right, direction = out.x, scaled;
  double goal = 0, previous = kInfinity;
  for (;; ++out.iterations) {
    if (preconditioner.size() > 0) scaled = preconditioner.cwiseProduct(residual);
    const Vector& search = preconditioner.size() > 0 ? scaled : residual;
    const double size = residual.dot(search);
    if (out.iterations == 0) goal = tolerance * tolerance * size;
    out.converged = size <= goal;
    if (out.converged || out.iterations == max_iterations || monitor.out_of_time()) return out;
    monitor.checkpoint();
    direction = search + size / previous * direction;
    const Vector image = times_a(direction);
    const double curvature = direction.dot(image);
    if (!(curvature > 0)) return out;
    out.x += size / curvature * direction;
    residual -= size / curvature * image;
    previous = size;
  }
}

}  // namespace ldfcore
