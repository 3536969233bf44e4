#include "linear/damped_design.h"

#include <algorithm>

#include "core/moments.h"

namespace ldfcore {
namespace {

/// The sum of squares at which columns must be capped for none to hold over a small share of all.
double cap_on_squares(Vector squares) {
  const double share = std::max(0.002, 10 / double((squares.array() > 0).count()));
  std::sort(squares.begin(), squares.end());
  double below = 0, cap = kInfinity;
  for (Index j = 0; j < squares.size(); ++j) {
    below += squares[j];
    // The columns above j would each hold that share of the capped total.
    const double share_below = 1 - share * double(squares.size() - 1 - j);
    if (squares[j] > 0 && squares[j] * share_below <= share * below && share_below > 0)
      cap = share * below / share_below;
  }
  return cap;
}

}  // namespace

DampedDesign::DampedDesign(const Design& design, const Targets& targets, Context& context)
    : x(design), squared_norms(x.squared_norms(targets.rows, context)) {}

std::optional<DampedDesign> DampedDesign::of(const Design& design, const Targets& targets,
                                             double cost, Context& context) {
  const ColumnMoments moments =
      column_moments(design, targets.rows, targets.sample_weight.data(), nullptr, 1, context);
  const Vector squares = moments.raw_squares();
  // Under a low cost the multipliers are too small to move a lighter column's weight.
  const double cap = std::max(cap_on_squares(squares), 30 / cost);
  if (!(squares.sum() > 2 * squares.cwiseMin(cap).sum())) return {};
  // Powers of two scale without rounding.
  const Vector factors = (squares.array().max(cap) / cap).unaryExpr([](double excess) {
    return std::ldexp(1.0, -std::ilogb(excess) / 2);
  });
  DampedDesign out(design.scaled(factors, context), targets, context);
  out.columns = nonzero_positions(Vector(1 - factors.array()));
  out.factors = factors(out.columns);
  return out;
}

}  // namespace ldfcore
