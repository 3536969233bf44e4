#include "linear/svm_problem.h"

namespace ldfcore {

double SvmProblem::primal(const Vector& a, const Array& margins) const {
  const auto slacks = (1 - margins).max(0.0);
  const double penalty =
      loss == Loss::hinge ? (rows.cost * slacks).sum() : (rows.cost * slacks.square()).sum();
  return a.head(a.size() - 1).squaredNorm() / 2 + penalty;
}

double SvmProblem::complementarity(const Array& alpha, const Array& margins) const {
  const auto slacks = (1 - margins).max(0.0);
  if (loss == Loss::hinge) return (rows.cost * slacks - alpha * (1 - margins)).sum();
  return (rows.cost * slacks.square() - alpha * (1 - margins) + alpha.square() / (4 * rows.cost))
      .sum();
}

void ProvenIterate::improve_by(const ProvenIterate& other) {
  if (other.dual > dual) alpha = other.alpha, dual = other.dual;
  if (other.primal < primal)
    a = other.a, margins = other.margins, primal = other.primal, stretch = other.stretch;
}

ProvenIterate prove(const SvmProblem& problem, Iterate point, Context& context) {
  const Halfspaces& rows = problem.rows;
  ProvenIterate out{std::move(point), {}};
  Array& alpha = out.alpha;
  alpha = alpha.max(0.0);
  if (problem.loss == Loss::hinge) alpha = alpha.min(rows.cost);
  if (rows.has_bias) {
    // Moving only multipliers of rows on the margin costs the dual least, if they can bear it.
    const double excess = (alpha * rows.y).sum();
    Array movable = where_positive(rows.y * excess, alpha);
    if (problem.loss == Loss::hinge) {
      Array free = where_positive(rows.cost - alpha, movable);
      if (free.sum() > 4 * std::abs(excess)) movable = std::move(free);
    }
    if (excess != 0) alpha = (alpha - std::abs(excess) / movable.sum() * movable).max(0.0);
  }
  out.margins = rows.margins(out.a, context);
  out.primal = problem.primal(out.a, out.margins);
  // Under a large cost, stretching a to leave no slack at all is cheaper than the last traces of
  // it.
  const double stretch = (1 + 4 * kEpsilon) / out.margins.minCoeff();
  const double stretched = stretch * stretch * out.a.head(rows.x->cols()).squaredNorm() / 2;
  if (stretch > 1 && stretched < out.primal) {
    out.a *= stretch, out.margins *= stretch;
    out.primal = stretched, out.stretch = stretch;
  }
  out.dual = alpha.sum() - rows.combine(alpha, context).head(rows.x->cols()).squaredNorm() / 2;
  if (problem.loss == Loss::squared_hinge) out.dual -= (alpha.square() / (4 * rows.cost)).sum();
  return out;
}

}  // namespace ldfcore
