#include "ldfcore/mse.h"

#include <algorithm>

#include "core/conjugate_gradient.h"
#include "core/gram.h"
#include "core/multiclass.h"
#include "core/sample_space.h"
#include "discriminant/leave_one_out.h"
#include "discriminant/normal_equations.h"
#include "discriminant/scatter.h"

namespace ldfcore {
namespace {

struct Solution {
  Matrix weights;
  Vector intercepts;
  MseSummary summary;
};

bool chooses_alpha(const MseOptions& options) {
  return options.auto_alpha || !options.alphas.empty();
}

void check_options(const MseOptions& options) {
  require_non_negative("alpha", options.alpha);
  for (const double alpha : options.alphas) require_non_negative("alpha", alpha);
  require_all_finite("b", options.b);
}

/// sum_i weight_i (x_i - mean) response_i, for responses that depend on the class alone.
Matrix rights_by_class(const Scatter& scatter, const Matrix& responses) {
  const Vector mean = grand_mean(scatter);
  Matrix rights(responses.cols, mean.size());
  for (Index c = 0; c < responses.rows; ++c) {
    const Vector gap = scatter.counts[c] * (row_of(scatter.means, c) - mean);
    for (Index h = 0; h < rights.rows; ++h) row_of(rights, h) += responses(c, h) * gap;
  }
  return rights;
}

/// The total scatter, without the rounding that is all there is to a constant column.
Matrix total_scatter(const Scatter& scatter, const Vector& mean, double rounding) {
  Matrix total = scatter.total();
  for (Index j = 0; j < total.rows; ++j) {
    if (total(j, j) > map(scatter.counts).sum() * std::pow(4 * rounding * mean[j], 2)) continue;
    map(total).row(j).setZero();
    map(total).col(j).setZero();
  }
  return total;
}

/// From too little to hold back the smallest column, to enough to flatten a typical one.
std::vector<double> alpha_grid(const Vector& squares) {
  const double typical = std::max(squares.mean(), 1e-200);
  const double least = (squares.array() > 0).select(squares, typical).minCoeff();
  const double low = std::log10(std::min(1e-6 * typical, 1e-2 * least)),
               high = std::log10(100 * typical);
  const Index count = std::min<Index>(33, 1 + std::lround(2 * (high - low)));
  return to_std(Eigen::pow(10.0, Eigen::ArrayXd::LinSpaced(count, low, high)));
}

void solve_all(const NormalEquations& equations, const Matrix& rights, const Vector& mean,
               const Vector& response_means, Solution& out, Context& context) {
  out.weights = Matrix(rights.rows, rights.cols);
  out.intercepts = response_means;
  context.parallel_for(rights.rows, double(rights.rows * rights.cols * rights.cols),
                       [&](Index h, int) {
                         row_of(out.weights, h) = equations.solve(row_of(rights, h));
                         out.intercepts[h] -= row_of(out.weights, h).dot(mean);
                       });
  out.summary.iterations = 1;
}

Solution solve_in_feature_space(const LeastSquares& problem, const MseOptions& options,
                                Context& context) {
  Scatter scatter = compute_scatter(problem.x, problem.targets, context);
  const Vector mean = grand_mean(scatter);
  const Matrix total = total_scatter(scatter, mean, problem.rounding);
  Matrix rights = rights_by_class(scatter, problem.by_class);
  if (!problem.b.empty()) {
    const Design design(problem.x, problem.targets.rows, Design::Centring::all);
    for (Index h = 0; h < rights.rows; ++h) {
      row_of(rights, h) =
          design.add_rows(problem.targets.rows, problem.weighted_responses(h).data(), context);
    }
  }

  Solution out;
  out.summary.alpha = options.alpha;
  if (chooses_alpha(options)) {
    std::vector<double> alphas = options.alphas;
    if (options.auto_alpha) alphas = alpha_grid(map(total).diagonal());
    const AlphaChoice choice = choose_alpha(problem, total, mean, rights, alphas, context);
    out.summary.alpha = choice.alpha;
    out.summary.loo_accuracy = choice.accuracy;
  }
  const NormalEquations equations(total, out.summary.alpha, problem, mean, context);
  solve_all(equations, rights, mean, problem.means, out, context);
  if (problem.b.empty()) out.summary.scatter = std::move(scatter);
  return out;
}

Solution solve_in_sample_space(const LeastSquares& problem, const MseOptions& options,
                               Context& context) {
  problem.x.require_finite(context);
  const Design design(problem.x, problem.targets.rows, Design::Centring::all);
  const SampleSpace space(design, problem.targets.rows, {}, context);
  const Input coordinates(space.coordinates().view());
  const Targets present = problem.targets.of_present_rows();
  std::vector<double> b;
  for (Index k = 0; !problem.b.empty() && k < coordinates.rows(); ++k)
    b.push_back(problem.b[problem.targets.rows[k]]);
  LeastSquares small(coordinates, present, options.margins, b);
  small.rounding = 1e-10;  // The coordinates come from dot products.
  Solution out = solve_in_feature_space(small, options, context);
  out.weights = space.lift(out.weights, context);
  for (Index h = 0; h < out.weights.rows; ++h)
    out.intercepts[h] = design.raw_intercept(out.weights.row(h), out.intercepts[h]);
  out.summary.scatter.reset();
  return out;
}

constexpr double kIterativeTolerance = 1e-8;

/// Conjugate gradients on the normal equations, with the mean taken out as it goes.
Solution solve_iteratively(const LeastSquares& problem, double alpha, Index max_iterations,
                           Context& context) {
  problem.x.require_finite(context);
  const std::vector<RowId>& rows = problem.targets.rows;
  const Design design(problem.x, rows, Design::Centring::all);
  const Vector weights = map(problem.targets.present_weights());
  const auto scores = [&](const Vector& w) {
    Vector values(length(rows));
    design.multiply(rows, w.data(), values.data(), context);
    return values;
  };
  // With Z the centred rows times their weights' roots,
  // w = (Z'Z + alpha)^-1 Z'r = Z'(ZZ' + alpha)^-1 r.
  const Vector roots = weights.cwiseSqrt();
  const auto centred = [&](const Vector& v) -> Vector {
    return v - roots.dot(v) / weights.sum() * roots;
  };
  const auto forward = [&](const Vector& w) { return centred(roots.cwiseProduct(scores(w))); };
  const auto back = [&](const Vector& v) {
    return design.add_rows(rows, Vector(roots.cwiseProduct(centred(v))).data(), context);
  };
  // The second form divides what no w can fit by alpha, so a tiny alpha would magnify its rounding.
  const bool by_rows = length(rows) < design.cols() &&
                       alpha > 1e-8 * weights.dot(design.squared_norms(rows, context));
  const auto times_matrix = [&](const Vector& v) -> Vector {
    return (by_rows ? forward(back(v)) : back(forward(v))) + alpha * v;
  };

  const Index planes = problem.by_class.cols;
  Solution out{Matrix(planes, design.cols()), problem.means, {}};
  std::vector<IterativeSolution> found(planes);
  solve_each(
      std::vector<double>(planes, 100 * double(rows.size()) * design.row_cycles()), context,
      [&](Index h, int, double share) {
        const ProgressShare progress(context.monitor(), share);
        const Vector responses = problem.weighted_responses(h).cwiseQuotient(roots);
        found[h] = conjugate_gradient(times_matrix, by_rows ? responses : back(responses), {},
                                      kIterativeTolerance, max_iterations, context.monitor());
        if (by_rows) found[h].x = back(found[h].x);
        row_of(out.weights, h) = found[h].x;
        out.intercepts[h] = design.raw_intercept(
            out.weights.row(h), problem.means[h] - weights.dot(scores(found[h].x)) / weights.sum());
        found[h].x = {};
      });
  for (const IterativeSolution& one : found)
    add_outcome(out.summary, one.converged ? Status::converged : Status::iteration_limit,
                one.iterations);
  out.summary.alpha = alpha;
  return out;
}

Solution solve(const LeastSquares& problem, const MseOptions& options, Context& context) {
  const Index rows = length(problem.targets.rows), cols = problem.x.cols();
  const bool wide = prefers_sample_space(rows, cols);
  if (chooses_alpha(options)) {
    require_square_fits("Leave-one-out", rows, cols,
                        "Give one alpha, or choose it by cross-validation.");
  } else if (std::min(rows, cols) > kMaxSide) {
    return solve_iteratively(problem, options.alpha, 20'000, context);
  } else if (problem.x.is_sparse() && options.alpha > 0) {
    // Iterations get the time that a factorisation would take, if that allows a fair number.
    const Design plain(problem.x, {});
    const double direct = wide ? sample_space_cycles(plain, rows) + 5 * cholesky_cycles(rows)
                               : double(rows) * gram_row_cycles(plain) + 2 * cholesky_cycles(cols);
    const double step =
        double(problem.by_class.cols) * (2 * double(rows) * plain.row_cycles() + 8 * double(cols));
    if (direct > 100 * step) {
      Solution tried = solve_iteratively(problem, options.alpha, Index(direct / step), context);
      if (tried.summary.status == Status::converged) return tried;
    }
  }
  return wide ? solve_in_sample_space(problem, options, context)
              : solve_in_feature_space(problem, options, context);
}

Fit<LinearModel, MseSummary> finish(const std::vector<int>& classes, Solution solution,
                                    Context& context) {
  LinearModel model({classes, std::move(solution.weights), to_std(solution.intercepts)});
  solution.summary.seconds = context.monitor().seconds();
  return {std::move(model), std::move(solution.summary)};
}

}  // namespace

Fit<LinearModel, MseSummary> fit_mse(const MatrixView& x, const std::vector<int>& labels,
                                     const MseOptions& options) {
  check_options(options);
  const Input input(x);
  require(options.b.empty() || length(options.b) == x.rows(), "b has ", options.b.size(),
          " values, but X has ", x.rows(), " rows");
  Context context(options);
  const Targets targets = make_targets(x.rows(), labels, options.sample_weight);
  return finish(targets.classes,
                solve({input, targets, options.margins, options.b}, options, context), context);
}

Fit<LinearModel, MseSummary> fit_mse(Scatter scatter, const MseOptions& options) {
  check_options(options);
  check_scatter(scatter, 2);
  require(options.b.empty() && !chooses_alpha(options),
          "leave-one-out and a margin vector b need all rows at once; give one alpha");
  Context context(options);
  const Matrix responses = class_responses(scatter.counts, options.margins);
  const Vector mean = grand_mean(scatter);
  Solution solution;
  solution.summary.alpha = options.alpha;
  solve_all(NormalEquations(total_scatter(scatter, mean, kEpsilon), options.alpha, context),
            rights_by_class(scatter, responses), mean,
            grand_mean({{}, scatter.counts, responses, {}}), solution, context);
  const std::vector<int> classes = scatter.classes;
  solution.summary.scatter = std::move(scatter);
  return finish(classes, std::move(solution), context);
}

}  // namespace ldfcore
