// The linear system of every Newton and interior-point step:
//   (scale * Y' diag(weights) Y + ridge on w + bias_ridge on the bias) step = right.
#pragma once

#include <optional>

#include "core/cholesky.h"
#include "linear/halfspaces.h"

namespace ldfcore {

/// Whether factorising beats conjugate gradients for this many rows of the design.
bool factorising_pays(const Design& x, Index rows);

class NormalSystem {
 public:
  NormalSystem(const Halfspaces& problem, bool factorise, Context& context)
      : problem_(problem), factorise_(factorise), context_(context) {}

  void set(const Array& weights, double scale, double ridge, double bias_ridge = 0);
  /// Zero for dependent variables. `tolerance` is for conjugate gradients.
  Vector solve(const Vector& right, double tolerance) const;

 private:
  void update_matrix(const Array& weights, bool may_patch);
  void prepare_iterations(const Array& weights);

  const Halfspaces& problem_;
  bool factorise_;
  Context& context_;
  double scale_ = 1;
  Vector ridge_;  // Over the scale.
  Array weights_;
  Matrix matrix_;
  double weight_passed_ = 0;  // Through matrix_ since it was last formed afresh.
  std::optional<Cholesky> factor_;
  Vector usable_;  // Without a ridge: 1 for the variables that the first matrix kept.
  std::optional<Halfspaces> weighted_rows_;
  Vector preconditioner_;
};

}  // namespace ldfcore
