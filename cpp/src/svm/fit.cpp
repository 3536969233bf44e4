// fit_svm: one dual problem for each pair of classes.
#include <algorithm>

#include "core/check.h"
#include "core/multiclass.h"
#include "ldfcore/svm.h"
#include "svm/pair_solution.h"

namespace ldfcore {
namespace {

void check_options(const SvmOptions& options) {
  require(options.c > 0, "C is ", options.c, "; it must be positive");
  require_positive("tolerance", options.tolerance);
  require_positive("cache_megabytes", options.cache_megabytes);
  check_kernel(options.kernel);
}

std::vector<PairSolution> solve_pairs(const TrainingSet& set, const KernelData& data,
                                      const SvmOptions& options, Context& context) {
  const SmoSettings settings = {options.tolerance, options.max_iterations, options.shrinking,
                                options.cache_megabytes * (1 << 20)};
  const auto pairs = class_pairs(set.class_count());
  std::vector<double> cycles;
  double least_cache = 0;
  for (const auto& [a, b] : pairs) {
    const Index size = set.rows_of(a).size + set.rows_of(b).size;
    cycles.push_back(double(size) * (500 + 0.2 * double(size) * entry_cycles(data.format, 4)));
    least_cache = std::max(least_cache, least_cache_bytes(settings, size));
  }
  const int workers = int(std::min(
      {double(context.workers()), double(pairs.size()), settings.total_cache_bytes / least_cache}));

  std::vector<std::unique_ptr<SmoSolver>> solvers(workers);
  std::vector<PairSolution> solutions(pairs.size());
  const auto solve = [&](Index p, int worker, double share) {
    auto& solver = solvers[worker];
    if (!solver) solver = std::make_unique<SmoSolver>(data, settings.total_cache_bytes / workers);
    const DualProblem problem = set.pair_problem(pairs[p].first, pairs[p].second, options.c);
    solutions[p] = {problem, solver->solve(problem, settings, context, share)};
  };
  solve_each(cycles, context, solve, workers);
  return solutions;
}

}  // namespace

Fit<SvmModel, SvmSummary> fit_svm(const MatrixView& x, const std::vector<int>& labels,
                                  const SvmOptions& options) {
  check_options(options);
  Context context(options);
  const TrainingSet set(x, labels, options, context);
  Kernel kernel = options.kernel;
  if (!kernel.gamma) {
    const bool needed = has_formula(kernel) && kernel.type != KernelType::linear;
    kernel.gamma = needed ? scale_gamma(set.x, set.targets, context) : 0;
  }

  RowFormat format;
  std::vector<PairSolution> pairs;
  {
    // Gone before the support vectors are copied, which keeps the peak memory down.
    const KernelData data(set.x, kernel, set.rows, context);
    pairs = solve_pairs(set, data, options, context);
    format = data.format;
  }
  SvmModel model(assemble_model(set, kernel, format, options.c, pairs, context));
  SvmSummary summary = summarise(set, pairs);
  summary.seconds = context.monitor().seconds();
  return {std::move(model), std::move(summary)};
}

}  // namespace ldfcore
