// fit_svm: one dual problem for each pair of classes.
#include <algorithm>

#include "core/multiclass.h"
#include "ldfcore/svm.h"
#include "svm/calibration.h"
#include "svm/pair_solution.h"
#include "svm/pair_trainer.h"

namespace ldfcore {
namespace {

std::vector<PairSolution> solve_pairs(const TrainingSet& set, KernelData& data,
                                      const SvmOptions& options, Context& context) {
  SmoSettings settings = smo_settings(options);
  std::vector<Span<RowId>> small_classes;
  for (int c = 0; c < set.class_count(); ++c) {
    if (set.rows_of(c).size < 2 * kWholeLimit / 3) small_classes.push_back(set.rows_of(c));
  }
  if (small_classes.size() > 2 && has_formula(data.kernel) &&
      entry_cycles(data.rows->format, 4) > 2) {
    settings.total_cache_bytes -=
        share_class_blocks(data, small_classes, settings.total_cache_bytes / 2, context);
  }
  const auto pairs = class_pairs(set.class_count());
  std::vector<double> cycles;
  Index largest = 0;
  for (const auto& [a, b] : pairs) {
    const Index size = set.rows_of(a).size + set.rows_of(b).size;
    cycles.push_back(pair_cycles(data, size));
    largest = std::max(largest, size);
  }
  const int workers =
      solvers_at_once(settings, largest, std::min<Index>(context.workers(), length(pairs)));
  const bool warm = options.start && options.start->classes() == set.targets.classes;

  std::vector<std::unique_ptr<SmoSolver>> solvers(workers);
  std::vector<PairSolution> solutions(pairs.size());
  const auto solve = [&](Index p, int worker, double share) {
    auto& solver = solvers[worker];
    if (!solver) solver = std::make_unique<SmoSolver>(data, settings.total_cache_bytes / workers);
    const auto [a, b] = pairs[p];
    DualProblem problem = set.pair_problem(a, b, options.c);
    if (warm) start_from_model(options.start->parameters(), set, a, b, problem);
    if (options.probability) share /= 2;
    const DualSolution solution = solve_pair(*solver, data, problem, settings, context, share);
    solutions[p] = {problem, solution};
    if (!options.probability) return;
    solutions[p].sigmoid = calibrate_pair(*solver, problem, solution, set, problem.rows, settings,
                                          options.seed + std::uint64_t(p), context, share);
  };
  solve_each(cycles, context, solve, workers);
  return solutions;
}

}  // namespace

Fit<SvmModel, SvmSummary> fit_svm(const MatrixView& x, const std::vector<int>& labels,
                                  const SvmOptions& options) {
  check_svm_options(options);
  Context context(options);
  const TrainingSet set(x, labels, options, context);
  Kernel kernel = options.kernel;
  if (!kernel.gamma)
    kernel.gamma = uses_gamma(kernel) ? scale_gamma(set.x, set.targets, context) : 0;

  RowFormat format;
  std::vector<PairSolution> pairs;
  {
    // Gone before the support vectors are copied, which keeps the peak memory down.
    KernelData data(set.x, kernel, set.rows, context);
    pairs = solve_pairs(set, data, options, context);
    format = data.rows->format;
  }
  SvmModel model(assemble_model(set, kernel, format, options.c, pairs, context));
  SvmSummary summary = summarise(set, pairs);
  summary.seconds = context.monitor().seconds();
  return {std::move(model), std::move(summary)};
}

}  // namespace ldfcore
