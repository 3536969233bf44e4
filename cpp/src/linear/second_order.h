// Solves a linear SVM by methods whose speed does not depend on the scales of the features.
#pragma once

#include "linear/svm_problem.h"

namespace ldfcore {

/// Up to this many sparse rows are solved in their own span rather than by conjugate gradients.
inline constexpr Index kMostSparseRowsInSpan = 3000;

/// The estimated cycles of solve_second_order() from a poor start.
double second_order_cycles(const Design& x, Index rows, Loss loss);

/// `start` may be zero.
ProvenIterate solve_second_order(const SvmProblem& problem, ProvenIterate start, bool factorise,
                                 Budget& budget, ProgressShare& progress, Context& context);

/// The same, where `space` is that of the problem's rows.
ProvenIterate solve_in_sample_space(const SvmProblem& problem, const SampleSpace& space,
                                    const Iterate& start, Budget& budget, ProgressShare& progress,
                                    Context& context);

}  // namespace ldfcore
