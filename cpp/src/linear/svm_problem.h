// One two-class linear SVM, and the duality gap that proves a solution.
#pragma once

#include "ldfcore/linear_svm.h"
#include "linear/halfspaces.h"

namespace ldfcore {

struct SvmProblem {
  Halfspaces rows;
  Loss loss;
  double tolerance;

  double primal(const Vector& a, const Array& margins) const;
  /// Row by row, what a multiplier's disagreement with its margin adds to the duality gap.
  double complementarity(const Array& alpha, const Array& margins) const;
};

/// A primal point, with feasible multipliers that bound the optimum from below.
struct ProvenIterate : Iterate {
  double gap() const { return primal > 0 ? std::max(0.0, (primal - dual) / primal) : 0; }

  /// Takes the better primal point and the better dual one, as any two go together.
  void improve_by(const ProvenIterate& other);
  /// Where a solver should go on from.
  Iterate unstretched() const { return {a / stretch, alpha}; }

  Array margins;
  double primal = 0;
  double dual = 0;
  double stretch = 1;  // What prove() multiplied the point by.
};

/// Recomputes everything from the rows. The multipliers are made feasible first: clipped, and with
/// the heavier side scaled down to sum(alpha y) = 0.
ProvenIterate prove(const SvmProblem& problem, Iterate point, Context& context);

}  // namespace ldfcore
