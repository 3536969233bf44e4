#include "svm/pair_trainer.h"

#include <algorithm>
#include <unordered_map>

#include "core/algebra.h"
#include "linear/linear_svm.h"

namespace ldfcore {
namespace {

/// Returns the iterations taken.
std::int64_t start_from_linear_solver(const Input& x, const SmoSettings& settings,
                                      DualProblem& problem, Context& context, double share) {
  // A small part of the input is copied, so that the work follows its size.
  const Index size = length(problem.rows);
  const bool copy = 2 * size <= x.rows();
  const Samples copied = copy ? x.gather(problem.rows, context) : Samples();
  const Input rows = copy ? Input(copied.view()) : x;
  const bool hard = std::isinf(problem.upper[0] - problem.lower[0]);
  std::vector<int> labels(rows.rows());
  std::vector<double> costs(rows.rows());
  const auto place = [&](Index k) { return copy ? k : problem.rows[k]; };
  for (Index k = 0; k < size; ++k) {
    labels[place(k)] = int(problem.linear[k]);
    costs[place(k)] = hard ? 1 : problem.upper[k] - problem.lower[k];
  }
  LinearSvmOptions options;
  options.c = hard ? kInfinity : 1;
  options.loss = Loss::hinge;
  options.tolerance = std::max(1e-3 * settings.tolerance, 1e-10);
  options.max_iterations = settings.max_steps;
  const LinearSvmSummary found =
      solve_linear_svm(rows, make_targets(rows.rows(), labels, costs), options, share, context)
          .summary;
  for (Index k = 0; k < size; ++k)
    problem.start[k] = problem.linear[k] * found.multipliers(0, place(k));
  make_start_feasible(problem);
  return found.iterations;
}

}  // namespace

SmoSettings smo_settings(const SvmOptions& options) {
  return {options.tolerance, options.max_iterations, options.shrinking,
          options.cache_megabytes * (1 << 20)};
}

void check_svm_options(const SvmOptions& options) {
  require(options.c > 0, "C is ", options.c, "; it must be positive");
  require_positive("tolerance", options.tolerance);
  require_positive("cache_megabytes", options.cache_megabytes);
  check_kernel(options.kernel);
}

double pair_cycles(const KernelData& data, Index size) {
  return double(size) * (500 + 0.2 * double(size) * entry_cycles(data.rows->format, 4));
}

DualSolution solve_pair(SmoSolver& solver, const KernelData& data, DualProblem& problem,
                        const SmoSettings& settings, Context& context, double share) {
  // SMO's work grows with the square of the rows, and the linear solver's with that of the
  // features.
  // The latter also proves whether a hard margin exists, whatever the scaling.
  const bool large = double(problem.rows.size()) > std::clamp(4 * data.x.row_size(), 400.0, 3000.0);
  const bool linear =
      data.kernel.type == KernelType::linear && (large || std::isinf(problem.upper[0]));
  if (!linear) return solver.solve(problem, settings, context, share);
  const std::int64_t used = start_from_linear_solver(data.x, settings, problem, context, share);
  problem.start_gradient.clear();
  SmoSettings rest = settings;
  rest.bounded = true;
  if (rest.max_steps) *rest.max_steps -= used;
  DualSolution solution = solver.solve(problem, rest, context, 0);
  solution.steps += used;
  return solution;
}

void make_start_feasible(DualProblem& problem) {
  std::vector<double>& beta = problem.start;
  map(beta) = map(beta).cwiseMax(map(problem.lower)).cwiseMin(map(problem.upper));
  double excess = map(beta).sum();
  const double dust = 4 * kEpsilon * map(beta).lpNorm<1>();
  // Free variables give way first, as they are the ones that would move anyway.
  for (const bool bounded_too : {false, true}) {
    for (Index k = 0; k < length(beta) && std::abs(excess) > dust; ++k) {
      const bool bounded = beta[k] == problem.lower[k] || beta[k] == problem.upper[k];
      if (beta[k] * excess <= 0 || (bounded && !bounded_too)) continue;
      const double taken = std::abs(beta[k]) <= std::abs(excess) + dust ? beta[k] : excess;
      beta[k] -= taken;
      excess -= taken;
    }
  }
}

void start_from_model(const SvmParameters& model, const TrainingSet& set, int a, int b,
                      DualProblem& problem) {
  std::unordered_map<Index, double> by_row;
  for (Index c = 0, first = 0; c <= b; first += model.support_counts[c++]) {
    for (Index j = first; (c == a || c == b) && j < first + model.support_counts[c]; ++j) {
      by_row[model.support[j]] = model.coefficients(c == a ? b - 1 : a, j);
    }
  }
  for (Index k = 0; k < length(problem.rows); ++k) {
    for (RowId row = problem.rows[k]; row >= 0; row = set.distinct.next[row]) {
      if (const auto found = by_row.find(row); found != by_row.end())
        problem.start[k] += found->second;
    }
  }
  make_start_feasible(problem);
}

// Multipliers at the bound tend to stay there, so all grow with the box, unless that makes the
// objective worse, as it does when few are at the bound.
void start_from_smaller_box(const DualSolution& solution, double growth, DualProblem& problem) {
  const auto beta = map(solution.beta);
  const Vector products = map(problem.linear) - map(solution.gradient);
  const bool grow = std::isfinite(growth) &&
                    (growth + 1) * beta.dot(products) < 2 * beta.dot(map(problem.linear));
  const double factor = grow ? growth : 1;
  for (Index k = 0; k < beta.size(); ++k) {
    const double bound = beta[k] > 0 ? problem.upper[k] : problem.lower[k],
                 value = factor * beta[k];
    problem.start[k] = std::abs(value) >= (1 - 8 * kEpsilon) * std::abs(bound) ? bound : value;
  }
  problem.start_gradient = to_std(map(problem.linear) - factor * products);
  problem.start_error = factor * solution.error;
}

}  // namespace ldfcore
