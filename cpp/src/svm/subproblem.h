// The dual restricted to a working set whose kernel block is at hand.
#pragma once

#include <vector>

#include "core/buffer.h"
#include "core/monitor.h"

namespace ldfcore {

struct Subproblem {
  std::vector<double> beta;
  std::vector<double> gradient;  // Up to a constant; rough after solve_subproblem().
  std::vector<double> lower;
  std::vector<double> upper;
};

/// Lowers the objective until the violation is at most `tolerance`, `max_steps` SMO steps are
/// taken, or a few milliseconds have been spent. Returns the steps.
template <class T>
Index solve_subproblem(const T* block, Subproblem& problem, double tolerance, Index max_steps,
                       Monitor& monitor);

}  // namespace ldfcore
