#include "svm/pair_solution.h"

#include <algorithm>

#include "core/check.h"
#include "core/multiclass.h"

namespace ldfcore {
namespace {

/// Calls use(row, beta) for the input rows behind the pair's support vectors. The multiplier of
/// merged rows fills their bounds one after another, which keeps the support vectors few.
template <class Use>
void for_each_support_vector(const TrainingSet& set, double c, const PairSolution& pair,
                             const Use& use) {
  for (Index k = 0; k < length(pair.rows); ++k) {
    double left = std::abs(pair.beta[k]);
    const bool full = left == c * set.weights[pair.rows[k]];
    for (RowId row = pair.rows[k]; row >= 0 && (full || left > 0); row = set.distinct.next[row]) {
      const double bound = c * set.targets.weight(row);
      const double taken = full ? bound : std::min(left, bound);
      use(row, std::copysign(taken, pair.beta[k]));
      left -= taken;
    }
  }
}

}  // namespace

PairSolution::PairSolution(const DualProblem& problem, const DualSolution& solution)
    : bias(solution.bias),
      violation(solution.violation),
      status(solution.status),
      steps(solution.steps),
      cache(solution.cache) {
  double sum = 0, penalty = 0, least_margin = 1;
  for (Index k = 0; k < length(problem.rows); ++k) {
    const double y = problem.linear[k], b = solution.beta[k];
    const double slack = y * (solution.gradient[k] - bias);  // 1 - y f(x)
    const double cost = problem.upper[k] - problem.lower[k];
    if (slack > 0 && std::isinf(cost)) least_margin = std::min(least_margin, 1 - slack);
    if (slack > 0 && !std::isinf(cost)) penalty += cost * slack;
    if (b == 0) continue;
    rows.push_back(problem.rows[k]);
    beta.push_back(b);
    squared_norm += b * (y - solution.gradient[k]);
    sum += y * b;
  }
  dual = sum - squared_norm / 2;
  // Under a hard margin, w is first scaled up until it is feasible.
  primal =
      least_margin > 0 ? squared_norm / (2 * least_margin * least_margin) + penalty : kInfinity;
}

SvmParameters assemble_model(const TrainingSet& set, const Kernel& kernel, const RowFormat& centre,
                             double c, const std::vector<PairSolution>& pairs, Context& context) {
  SvmParameters model;
  model.kernel = kernel;
  model.features = set.x.cols();
  model.classes = set.targets.classes;
  const std::vector<int>& class_of = set.targets.class_of;

  std::vector<Index> column(set.x.rows(), -1);
  for (const PairSolution& pair : pairs) {
    for_each_support_vector(set, c, pair, [&](RowId row, double) { column[row] = 0; });
  }
  model.support_counts.assign(set.class_count(), 0);
  for (const RowId row : set.targets.rows) {
    if (column[row] < 0) continue;
    model.support.push_back(row);
    ++model.support_counts[class_of[row]];
  }
  std::stable_sort(model.support.begin(), model.support.end(),
                   [&](Index a, Index b) { return class_of[a] < class_of[b]; });
  const Index count = length(model.support);
  for (Index j = 0; j < count; ++j) column[model.support[j]] = j;
  model.support_vectors.rows = count;
  if (kernel.type != KernelType::precomputed)
    model.support_vectors =
        set.x.gather(std::vector<RowId>(model.support.begin(), model.support.end()), context);

  model.coefficients = Matrix(set.class_count() - 1, count);
  if (kernel.type == KernelType::linear && !centre.centre_columns.empty())
    model.centre = dense_centre(centre);
  auto pair = pairs.begin();
  for (const auto& classes : class_pairs(set.class_count())) {
    for_each_support_vector(set, c, *pair, [&](RowId row, double beta) {
      const int against = class_of[row] == classes.first ? classes.second - 1 : classes.first;
      model.coefficients(against, column[row]) = beta;
    });
    model.intercepts.push_back(pair->bias);
    model.margins.push_back(pair->squared_norm > 0 ? 1 / std::sqrt(pair->squared_norm) : kInfinity);
    if (pair->sigmoid) {
      model.sigmoids.values.insert(model.sigmoids.values.end(), pair->sigmoid->begin(),
                                   pair->sigmoid->end());
      ++model.sigmoids.rows, model.sigmoids.cols = 2;
    }
    ++pair;
  }
  return model;
}

SvmSummary summarise(const TrainingSet& set, const std::vector<PairSolution>& pairs) {
  SvmSummary summary;
  double primal = 0;
  CacheCounts cache;
  for (const PairSolution& pair : pairs) {
    add_outcome(summary, pair.status, pair.steps);
    summary.pair_iterations.push_back(pair.steps);
    summary.objective += pair.dual;
    summary.kkt_violation = std::max(summary.kkt_violation, pair.violation);
    primal += pair.primal;
    cache.hits += pair.cache.hits;
    cache.requests += pair.cache.requests;
  }
  summary.gap =
      std::isinf(primal) ? 1 : std::max(0.0, (primal - summary.objective) / std::abs(primal));
  summary.cache_hit_rate = double(cache.hits) / double(std::max<std::int64_t>(cache.requests, 1));
  summary.class_weight = set.targets.class_factors;
  return summary;
}

}  // namespace ldfcore
