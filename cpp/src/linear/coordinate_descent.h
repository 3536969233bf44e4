// Dual coordinate descent with shrinking (Hsieh et al. 2008). A free bias adds the constraint
// sum(alpha y) = 0, which an augmented Lagrangian handles; its multiplier is the bias.
#pragma once

#include "linear/damped_design.h"
#include "linear/svm_problem.h"

namespace ldfcore {

/// The estimated cycles of visiting one row.
inline double visit_cycles(const Design& x) { return 50 + 1.3 * x.row_cycles(); }

/// Starts from start.alpha and start's bias, and gives up after about `max_visits` row visits, or
/// once its proofs stop improving. `design` stands for the problem's own.
ProvenIterate descend_coordinates(const SvmProblem& problem, const DampedDesign& design,
                                  const Iterate& start, double max_visits, Budget& budget,
                                  ProgressShare& progress, Context& context);

}  // namespace ldfcore
