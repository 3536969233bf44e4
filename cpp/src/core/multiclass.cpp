#include "core/multiclass.h"

#include <algorithm>
#include <numeric>

#include "core/check.h"

namespace ldfcore {

std::vector<std::pair<int, int>> class_pairs(Index classes) {
  std::vector<std::pair<int, int>> pairs;
  for (int a = 0; a < classes; ++a) {
    for (int b = a + 1; b < classes; ++b) pairs.emplace_back(a, b);
  }
  return pairs;
}

void solve_each(const std::vector<double>& cycles, Context& context,
                const std::function<void(Index, int, double)>& solve, int max_workers) {
  std::vector<Index> order(cycles.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](Index a, Index b) { return cycles[a] > cycles[b]; });
  const double total = std::accumulate(cycles.begin(), cycles.end(), 0.0);
  const auto run = [&](Index k, int worker) { solve(order[k], worker, cycles[order[k]] / total); };

  Index first = 0;
  double left = total;
  const auto runs_alone = [&] {
    return max_workers == 1 || cycles[order[first]] * context.workers() > 1.3 * left;
  };
  for (; first < length(order) && runs_alone(); left -= cycles[order[first++]]) {
    context.monitor().checkpoint();
    run(first, 0);
  }
  context.parallel_for(
      length(order) - first, left, [&](Index k, int worker) { run(first + k, worker); },
      max_workers);
}

void add_outcome(Summary& total, Status status, std::int64_t iterations) {
  if (total.status == Status::converged) total.status = status;
  total.iterations += iterations;
}

}  // namespace ldfcore
