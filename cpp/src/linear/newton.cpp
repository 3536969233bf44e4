#include "linear/newton.h"

namespace ldfcore {

Newton::Newton(const Halfspaces& problem, Vector start, double ridge, bool factorise,
               Context& context)
    : problem_(problem),
      ridge_(ridge),
      context_(context),
      system_(problem, factorise, context),
      a_(std::move(start)),
      z_(a_.isZero(0) ? Array(Array::Zero(problem.size())) : problem.margins(a_, context)) {}

void Newton::set_loss(Array anchor, double stiffness, double cap) {
  anchor_ = std::move(anchor);
  stiffness_ = stiffness;
  cap_ = cap;
  update_multipliers();
}

void Newton::update_multipliers() {
  unclipped_ = anchor_ + stiffness_ * problem_.cost * (1 - z_);
  Array alpha = unclipped_.max(0.0).min(cap_ * problem_.cost);
  // Under a cap most multipliers stay at a bound, so only the changes are added.
  if (std::isfinite(cap_) && alpha_.size() > 0 && alpha.sum() > 0.5 * alpha_.sum()) {
    combined_ += problem_.combine(alpha - alpha_, context_);
  } else {
    combined_ = problem_.combine(alpha, context_);
  }
  alpha_ = std::move(alpha);
}

Vector Newton::gradient() const {
  Vector g = -combined_;
  g.head(g.size() - 1) += ridge_ * a_.head(g.size() - 1);
  return g;
}

Iterate Newton::predicted_dual() const {
  if (predicted_.a.size() == 0) return {combined_, alpha_};
  Iterate out{{}, predicted_.alpha.max(0.0).min(cap_ * problem_.cost)};
  out.a = problem_.combine(out.alpha - predicted_.alpha, context_);
  out.a.head(a_.size() - 1) += ridge_ * predicted_.a.head(a_.size() - 1);
  return out;
}

double Newton::step() {
  const Array curved =
      where_positive(unclipped_.min(cap_ * problem_.cost - unclipped_), problem_.cost);
  // With no row on a curved piece, the bias needs some curvature to get a direction.
  system_.set(curved, stiffness_, ridge_, curved.sum() > 0 ? 0 : stiffness_ * problem_.cost.mean());
  const Vector g = gradient();
  const Vector direction = -system_.solve(g, 0.03);
  const double slope = g.dot(direction);
  if (!(slope < 0)) return 0;
  const Array change = problem_.margins(direction, context_);
  const double distance = line_search(direction, change, slope);
  predicted_.a = a_ + direction;
  predicted_.alpha = alpha_ - stiffness_ * curved * change;
  a_ += distance * direction;
  z_ += distance * change;
  update_multipliers();
  // Without a ridge, a step that a kink cut short says nothing of how close the minimum is.
  return -slope * (ridge_ > 0 ? distance : std::max(distance, 1.0)) / 2;
}

// The derivative along the line is piecewise linear and rising. Regula falsi (Illinois) finds its
// zero, and accepts the full step at once if no row changed piece.
double Newton::line_search(const Vector& direction, const Array& change, double slope) const {
  const double curvature = ridge_ * direction.head(direction.size() - 1).squaredNorm();
  const auto derivative = [&](double t) {
    const auto alpha =
        (unclipped_ - t * stiffness_ * problem_.cost * change).max(0.0).min(cap_ * problem_.cost);
    return slope + t * curvature + ((alpha_ - alpha) * change).sum();
  };
  double low = 0, at_low = slope, high = kInfinity, at_high = 0, t = 1;
  for (int tries = 0, side = 0; tries < 60; ++tries) {
    const double value = derivative(t);
    if (std::abs(value) <= -0.02 * slope) return t;
    if (value < 0) {
      at_high /= side < 0 ? 2 : 1;
      low = t, at_low = value, side = -1;
    } else {
      at_low /= side > 0 ? 2 : 1;
      high = t, at_high = value, side = 1;
    }
    t = std::isinf(high) ? 2 * t : low - at_low * (high - low) / (at_high - at_low);
    if (tries > 3 && tries % 2 == 0 && std::isfinite(high)) t = (low + high) / 2;
  }
  return low;
}

}  // namespace ldfcore
