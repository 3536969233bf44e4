// The finite Newton method (Mangasarian 2002; Keerthi and DeCoste 2005) for
//
//   ridge / 2 |w|^2 + sum_i f_i(z_i),   z = Ya,
//   -f_i'(z) = alpha_i = clip(anchor_i + stiffness * cost_i * (1 - z), 0, cap * cost_i).
//
// Without anchor or cap, f is the squared hinge; with no ridge either, the sum is the Ho-Kashyap
// criterion. With a cap of 1 it is the augmented Lagrangian of the hinge loss.
#pragma once

#include "linear/normal_system.h"

namespace ldfcore {

class Newton {
 public:
  Newton(const Halfspaces& problem, Vector start, double ridge, bool factorise, Context& context);

  void set_loss(Array anchor, double stiffness, double cap);
  /// One step with an exact line search. Returns about how much the function fell.
  double step();

  const Vector& a() const { return a_; }
  const Array& margins() const { return z_; }
  const Array& alpha() const { return alpha_; }
  Vector gradient() const;
  /// The multipliers that the last step's quadratic model had at its minimum, clipped, and their
  /// Y'alpha. They bound the optimum well even where a kink cut the step short.
  Iterate predicted_dual() const;

 private:
  void update_multipliers();
  double line_search(const Vector& direction, const Array& change, double slope) const;

  const Halfspaces& problem_;
  double ridge_;
  Context& context_;
  NormalSystem system_;
  Array anchor_;
  double stiffness_ = 2;
  double cap_ = kInfinity;
  Vector a_;
  Array z_;
  Array unclipped_;
  Array alpha_;
  Iterate predicted_;  // Unclipped.
  Vector combined_;    // Y'alpha
};

}  // namespace ldfcore
