// The state of the dual solver, ordered so that the active variables come first.
#pragma once

#include <vector>

#include "core/check.h"
#include "core/input.h"

namespace ldfcore {

/// The largest gradient among variables that can rise and the smallest among those that can fall.
struct Extremes {
  double violation() const { return highest - lowest; }
  /// The multiplier of the equality lies between the two.
  double middle() const {
    if (std::isinf(highest) || std::isinf(lowest)) return std::isinf(lowest) ? highest : lowest;
    return (highest + lowest) / 2;
  }

  double highest = -kInfinity;
  double lowest = kInfinity;
};

struct Variables {
  Index size() const { return length(beta); }
  bool can_rise(Index k) const { return beta[k] < upper[k]; }
  bool can_fall(Index k) const { return beta[k] > lower[k]; }
  bool is_free(Index k) const { return can_rise(k) && can_fall(k); }
  /// Whether k stays out of every violating pair even if its gradient moves by `slack`.
  bool is_settled(Index k, const Extremes& extremes, double slack) const {
    return (!can_rise(k) | (gradient[k] + slack < extremes.lowest)) &
           (!can_fall(k) | (gradient[k] - slack > extremes.highest));
  }

  /// Over the first `count` variables.
  Extremes extremes(Index count) const;
  /// Moves variable order[k] to position k, among the first order.size().
  void permute(const std::vector<Index>& order);

  std::vector<RowId> row;
  std::vector<RowId> origin;  // The position in the problem as it was given.
  std::vector<double> beta;
  std::vector<double> gradient;
  std::vector<double> lower;
  std::vector<double> upper;
};

/// Fills `chosen`, the last working set, with the next one among the first `active` variables:
/// all of them in order if they fit, and otherwise the worst violators on both sides, followed by
/// the newest free variables of the last set, which damp zigzagging.
void choose_working_set(const Variables& variables, Index active, const Extremes& extremes,
                        Index size, std::vector<Index>& chosen);

}  // namespace ldfcore
