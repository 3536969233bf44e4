#include "svm/calibration.h"

#include <Eigen/Cholesky>
#include <algorithm>

#include "core/algebra.h"
#include "core/random.h"
#include "svm/pair_trainer.h"

namespace ldfcore {
namespace {

using Eigen::ArrayXd;

/// Newton's method with backtracking on the log loss, with Platt's smoothed targets (Lin, Lin and
/// Weng 2007). The slope is kept positive, so the probabilities never reverse the SVM's ranking.
std::array<double, 2> fit_sigmoid(const ArrayXd& raw_values, const ArrayXd& targets,
                                  const ArrayXd& weights) {
  const double mean = raw_values.mean(),
               spread = std::max(std::sqrt((raw_values - mean).square().mean()), 1e-100);
  const ArrayXd values = (raw_values - mean) / spread;
  ArrayXd probabilities;
  const auto loss = [&](double slope, double offset) {
    const ArrayXd odds = slope * values + offset, tail = (-odds.abs()).max(-700.0).exp();
    probabilities = (odds > 0).select(1, tail) / (1 + tail);
    return (weights * (odds.max(0.0) + (1 + tail).log() - targets * odds)).sum();
  };
  const double prior = std::log((weights * targets).sum() / (weights * (1 - targets)).sum());
  double slope = 1, offset = prior, best = loss(slope, offset);
  for (int iteration = 0; iteration < 100; ++iteration) {
    const ArrayXd errors = weights * (probabilities - targets),
                  curvature = weights * (probabilities * (1 - probabilities) + 1e-12);
    const double g1 = (errors * values).sum(), g2 = errors.sum();
    const double h11 = (curvature * values.square()).sum() + 1e-12,
                 h12 = (curvature * values).sum(), h22 = curvature.sum();
    const double determinant = h11 * h22 - h12 * h12;
    const double d1 = (h12 * g2 - h22 * g1) / determinant, d2 = (h12 * g1 - h11 * g2) / determinant;
    if (!(-(g1 * d1 + g2 * d2) > 1e-7 * best)) break;
    double step = 1, tried = 0;
    while (step > 1e-10 && !((tried = loss(slope + step * d1, offset + step * d2)) < best))
      step /= 2;
    if (step <= 1e-10) break;
    slope += step * d1, offset += step * d2, best = tried;
  }
  if (!(slope > 0)) return {1e-6, prior};
  return {slope / spread, offset - slope * mean / spread};
}

/// The value of each row from the fold that lacks it. The problem starts at its solution.
ArrayXd held_out_values(SmoSolver& solver, const DualProblem& problem, const SmoSettings& settings,
                        std::uint64_t seed, Context& context, double share) {
  constexpr Index kFolds = 5;
  const Index size = length(problem.rows);
  // Dealt by class and by support, so that each fold takes about as much from either side.
  std::vector<RowId> order = all_rows(size);
  Random random(seed);
  shuffle(order, random);
  const auto stratum = [&](Index k) {
    return 2 * problem.linear[k] + double(problem.start[k] != 0);
  };
  std::stable_sort(order.begin(), order.end(),
                   [&](Index i, Index j) { return stratum(i) < stratum(j); });

  ArrayXd values(size);
  for (Index fold = 0; fold < std::min(kFolds, size); ++fold) {
    DualProblem rest = problem;
    for (Index k = fold; k < size; k += kFolds) rest.lower[order[k]] = rest.upper[order[k]] = 0;
    make_start_feasible(rest);
    const DualSolution solution = solver.solve(rest, settings, context, share / kFolds);
    for (Index k = fold; k < size; k += kFolds)
      values[order[k]] = problem.linear[order[k]] - solution.gradient[order[k]] + solution.bias;
  }
  return values;
}

}  // namespace

std::array<double, 2> calibrate_pair(SmoSolver& solver, const DualProblem& problem,
                                     const DualSolution& full, const TrainingSet& set,
                                     const std::vector<RowId>& rows, SmoSettings settings,
                                     std::uint64_t seed, Context& context, double share) {
  const auto y = map(problem.linear).array();
  ArrayXd values = y - map(full.gradient).array() + full.bias;
  const double spread = std::sqrt((values - values.mean()).square().mean());
  // A sigmoid cannot tell values this close apart, and the folds start nearly there.
  settings.tolerance = std::max(settings.tolerance, 0.2 * std::min(1.0, spread));
  settings.verify = false;

  // Leaving out a row well beyond the margin changes nothing, so its value is held out as it is.
  std::vector<Index> near;
  for (Index k = 0; k < y.size(); ++k) {
    if (full.beta[k] != 0 || y[k] * values[k] < 1.2) near.push_back(k);
  }
  const auto pick = [&](const std::vector<double>& all) { return to_std(map(all)(near)); };
  DualProblem part{{},
                   pick(problem.linear),
                   pick(problem.lower),
                   pick(problem.upper),
                   pick(full.beta),
                   pick(full.gradient),
                   pick(full.beta),
                   full.error};
  for (const Index k : near) part.rows.push_back(problem.rows[k]);
  // Holding out one of very few rows tilts the boundary against it, which would turn the sigmoid
  // upside down. The values of the full fit then stand in, kept modest by Platt's targets.
  const auto smaller_side = [](const auto& sides) {
    return std::min((sides > 0).count(), (sides < 0).count());
  };
  if (smaller_side(y) >= 10 && smaller_side(map(part.linear).array()) > 1)
    values(near) = held_out_values(solver, part, settings, seed, context, share);

  const auto total_of = [&](RowId row) {
    return set.targets.class_totals[set.targets.class_of[row]];
  };
  const double positives = total_of(rows.front()), negatives = total_of(rows.back());
  const ArrayXd targets =
      (1 + y) / 2 * (positives + 1) / (positives + 2) + (1 - y) / 2 / (negatives + 2);
  return fit_sigmoid(values, targets, map(set.weights)(rows));
}

// The second method of Wu, Lin and Weng (2004): minimise sum (r_ba p_a - r_ab p_b)^2 = p'Qp with
// sum(p) = 1, whose solution is proportional to inverse(Q + 11') 1.
Matrix calibrated_scores(const Matrix& pairwise, const Matrix& sigmoids, Index classes) {
  Matrix scores(pairwise.rows, hyperplane_count(classes));
  Eigen::MatrixXd q(classes, classes);
  for (Index i = 0; i < pairwise.rows; ++i) {
    const ArrayXd odds =
        row_of(pairwise, i).array() * map(sigmoids).col(0).array() + map(sigmoids).col(1).array();
    if (classes == 2) {
      scores(i, 0) = -odds[0];
      continue;
    }
    const ArrayXd wins = (1 + (-odds).max(-16.0).min(16.0).exp()).inverse();
    q.setOnes();
    for (Index a = 0, pair = 0; a < classes; ++a) {
      for (Index b = a + 1; b < classes; ++b, ++pair) {
        q(a, a) += (1 - wins[pair]) * (1 - wins[pair]);
        q(b, b) += wins[pair] * wins[pair];
        q(b, a) -= wins[pair] * (1 - wins[pair]);
      }
    }
    const Vector p =
        Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>>(q).solve(Vector::Ones(classes)).cwiseMax(1e-16);
    row_of(scores, i) = (p / p.sum()).array().log();
  }
  return scores;
}

}  // namespace ldfcore
