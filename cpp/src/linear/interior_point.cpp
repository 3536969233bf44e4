#include "linear/interior_point.h"

#include <algorithm>

namespace ldfcore {

InteriorPoint::InteriorPoint(const Halfspaces& problem, double ridge, Context& context,
                             double start_size)
    : problem_(problem),
      ridge_(ridge),
      context_(context),
      system_(problem, true, context),
      a_(Vector::Zero(problem.dimension())),
      z_(Array::Zero(problem.size())),
      slack_(z_ + start_size + 1),
      surplus_(z_ + start_size) {
  // Half the cost on the lighter side, and as much in total on the other.
  const double positive = (problem.cost * (problem.y + 1)).sum(),
               negative = (problem.cost * (1 - problem.y)).sum();
  const double lighter = std::max(std::min(positive, negative), 1e-3 * (positive + negative));
  alpha_ = problem.cost / 2 *
           (problem.y > 0).select(z_ + lighter / positive, z_ + lighter / negative).min(1.0);
  room_ = problem.cost - alpha_;
}

double InteriorPoint::primal() const {
  return ridge_ / 2 * a_.head(a_.size() - 1).squaredNorm() +
         (problem_.cost * (1 - z_).max(0.0)).sum();
}

// Eliminating the other variables leaves d alpha = weights * (h - Y da), and the normal equations.
void InteriorPoint::find_direction(const Array& for_surplus, const Array& for_slack,
                                   Direction& out) const {
  const Array h = 1 + surplus_ - slack_ - z_ - for_slack / room_ + for_surplus / alpha_;
  Vector right = problem_.combine(alpha_ + weights_ * h, context_);
  right.head(a_.size() - 1) -= ridge_ * a_.head(a_.size() - 1);
  out.a = system_.solve(right, 0);
  out.z = problem_.margins(out.a, context_);
  out.alpha = weights_ * (h - out.z);
  out.surplus = (for_surplus - surplus_ * out.alpha) / alpha_;
  out.slack = (for_slack + slack_ * out.alpha) / room_;
  out.primal_reach =
      1 / std::max(1e-3, (-out.surplus / surplus_).max(-out.slack / slack_).maxCoeff());
  out.dual_reach = 1 / std::max(1e-3, (-out.alpha / alpha_).max(out.alpha / room_).maxCoeff());
  if (ridge_ > 0) out.primal_reach = out.dual_reach = std::min(out.primal_reach, out.dual_reach);
}

bool InteriorPoint::step() {
  weights_ = (slack_ / room_ + surplus_ / alpha_).inverse();
  system_.set(weights_, 1, ridge_);
  Direction d;
  find_direction(-alpha_ * surplus_, -room_ * slack_, d);
  double primal = std::min(1.0, d.primal_reach), dual = std::min(1.0, d.dual_reach);
  const double now = complementarity();
  const double predicted = ((alpha_ + dual * d.alpha) * (surplus_ + primal * d.surplus) +
                            (room_ - dual * d.alpha) * (slack_ + primal * d.slack))
                               .sum();
  // Each product aims at a share that follows its cost, as the copies of a row would together.
  const double aim = std::pow(predicted / now, 3) * now / (2 * problem_.cost.sum());
  // After a short predictor the full second-order term overshoots, so it is scaled down.
  const double trust = std::min(1.0, 4 * std::sqrt(primal * dual));
  find_direction(aim * problem_.cost - alpha_ * surplus_ - trust * d.alpha * d.surplus,
                 aim * problem_.cost - room_ * slack_ + trust * d.alpha * d.slack, d);
  primal = std::min(1.0, 0.99 * d.primal_reach);
  dual = std::min(1.0, 0.99 * d.dual_reach);
  if (!(std::max(primal, dual) > 1e-9) || !d.a.allFinite() || !std::isfinite(d.alpha.sum()))
    return false;
  a_ += primal * d.a;
  z_ += primal * d.z;
  surplus_ += primal * d.surplus;
  slack_ += primal * d.slack;
  alpha_ += dual * d.alpha;
  room_ -= dual * d.alpha;
  return true;
}

}  // namespace ldfcore
