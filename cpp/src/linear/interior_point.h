// Mehrotra's predictor-corrector method for
//
//   minimise ridge / 2 |w|^2 + sum_i cost_i slack_i   subject to   Ya + slack - surplus = 1,
//
// with slack, surplus >= 0. With a ridge of 1 this is the hinge SVM, and with 0 the LP of least
// total slack. Its steps do not depend on the scales of the features.
#pragma once

#include "linear/normal_system.h"

namespace ldfcore {

class InteriorPoint {
 public:
  /// It does best if `start_size` is at least the typical margin of the solution.
  InteriorPoint(const Halfspaces& problem, double ridge, Context& context, double start_size = 1);

  /// Returns false, having changed nothing, once rounding allows no further step.
  bool step();

  const Vector& a() const { return a_; }
  const Array& margins() const { return z_; }
  const Array& alpha() const { return alpha_; }
  double primal() const;
  /// What the duality gap would be if alpha were exactly feasible.
  double complementarity() const { return (alpha_ * surplus_ + room_ * slack_).sum(); }

 private:
  struct Direction {
    Vector a;
    Array z, alpha, surplus, slack;
    double primal_reach = 0;  // How far it can go before a variable turns negative.
    double dual_reach = 0;
  };

  /// Aims to change alpha * surplus and room * slack by these amounts.
  void find_direction(const Array& for_surplus, const Array& for_slack, Direction& out) const;

  const Halfspaces& problem_;
  double ridge_;
  Context& context_;
  NormalSystem system_;
  Vector a_;
  Array z_, slack_, surplus_, alpha_;
  Array room_;  // cost - alpha, kept apart because it gets far smaller than its rounding.
  Array weights_;
};

}  // namespace ldfcore
