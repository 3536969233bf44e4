// Runs the two-class problems of a multiclass fit.
#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "core/context.h"

namespace ldfcore {

/// (0, 1), (0, 2), ..., (1, 2), ...
std::vector<std::pair<int, int>> class_pairs(Index classes);

/// The position of the pair of class c and the class numbered `other` among the rest.
inline Index pair_of(Index classes, Index c, Index other) {
  const Index a = std::min(c, other), b = other < c ? c : other + 1;
  return a * (2 * classes - a - 1) / 2 + b - a - 1;
}

/// Runs solve(problem, worker, share of the total cost) for problems of these estimated cycles,
/// largest first. Each gets one thread, unless it is so large that the other threads would idle;
/// then it runs alone, as worker 0, with all of them.
void solve_each(const std::vector<double>& cycles, Context& context,
                const std::function<void(Index, int, double)>& solve,
                int max_workers = Context::kMaxThreads);

/// Adds the iterations of one problem, and keeps the first status that is not "converged".
void add_outcome(Summary& total, Status status, std::int64_t iterations);

}  // namespace ldfcore
