#include "linear/separability.h"

#include <algorithm>

#include "core/gram.h"
#include "core/moments.h"
#include "core/multiclass.h"
#include "core/projection.h"
#include "core/sample_space.h"
#include "linear/normal_system.h"

namespace ldfcore {
namespace {

/// The rows as the searches see them: centred, and in sample space if that is smaller.
class SearchSpace {
 public:
  SearchSpace(const Input& x, const Targets& targets, const SeparationPlan& plan, Context& context)
      : targets_(targets),
        has_bias_(plan.has_bias),
        design_(x, targets.rows, has_bias_ ? Design::Centring::all : Design::Centring::none) {
    const Index rows = length(targets.rows);
    const std::vector<double> ones(x.rows(), 1);
    const ColumnMoments moments =
        column_moments(design_, targets.rows, ones.data(), nullptr, 1, context);
    // The last term matters only to a constant column, whose deviation is zero or rounding.
    deviations_ = (moments.squares / double(rows) +
                   (has_bias_ ? 1e-8 : 1) * row_of(moments.means, 0).cwiseAbs2())
                      .cwiseSqrt();
    const bool affordable = plan.must_factorise || rows <= (x.is_sparse() ? 2000 : kMaxSide);
    if (prefers_sample_space(rows, x.cols()) && affordable) {
      space_.emplace(design_, targets.rows, inverse_roots(deviations_.cwiseAbs2()), context);
      coordinates_.emplace(Input(space_->coordinates().view()), std::vector<double>());
    }
    factorise = plan.must_factorise || space_ || factorising_pays(design_, rows);
  }

  Halfspaces problem(Index h) const {
    Halfspaces out =
        space_ ? Halfspaces::of(*coordinates_, all_rows(length(targets_.rows)), targets_, h, 1)
               : Halfspaces::of(design_, targets_.rows, targets_, h, 1);
    out.has_bias = has_bias_;
    return out;
  }

  double cycles() const {
    const Design& used = space_ ? *coordinates_ : design_;
    return 10 * (double(targets_.rows.size()) * (gram_row_cycles(used) + 100) +
                 cholesky_cycles(used.cols()));
  }

  bool is_certificate(const Array& signed_weights, Context& context) const {
    const Vector difference = design_.add_rows(targets_.rows, signed_weights.data(), context);
    return (difference.array().abs() <= kCertificateTolerance * deviations_.array()).all();
  }

  LinearModel model(const std::vector<Separation>& found, Context& context) const {
    std::vector<Vector> solutions;
    for (const Separation& one : found) solutions.push_back(one.a);
    return to_model(targets_.classes, solutions, design_, space_ ? &*space_ : nullptr, context);
  }

  bool factorise;

 private:
  const Targets& targets_;
  bool has_bias_;
  Design design_;
  Vector deviations_;
  std::optional<SampleSpace> space_;
  std::optional<Design> coordinates_;
};

/// Sets the margins and the verdict from the model's own scores on the caller's rows.
void judge(const Input& x, const Targets& targets, const std::vector<Separation>& found,
           SeparationFit& fit, Context& context) {
  const Index planes = length(found);
  const LinearParameters& model = fit.model.parameters();
  fit.margins = to_matrix(RowMajor::Ones(planes, x.rows()));
  Projection(model.weights)
      .for_each(x, targets.rows, context, [&](Index first, const Matrix& values) {
        for (Index i = 0; i < values.rows; ++i) {
          const RowId row = targets.rows[first + i];
          for (Index h = 0; h < planes; ++h) {
            const bool positive = targets.class_of[row] == positive_class(targets.class_count(), h);
            fit.margins(h, row) = (positive ? 1 : -1) * (values(i, h) + model.intercepts[h]);
          }
        }
      });

  Verdict& verdict = fit.verdict;
  verdict.by_hyperplane.resize(planes);
  for (Index h = 0; h < planes; ++h) {
    if (row_of(fit.margins, h).minCoeff() > 0) {
      verdict.by_hyperplane[h] = true;
    } else if (found[h].certificate.size() > 0) {
      verdict.by_hyperplane[h] = verdict.separable = false;
      if (verdict.certificates.rows == 0) verdict.certificates = Matrix(planes, x.rows());
      for (Index k = 0; k < length(targets.rows); ++k)
        verdict.certificates(h, targets.rows[k]) = found[h].certificate[k];
    } else {
      add_outcome(fit.summary, Status::stalled, 0);
    }
  }
  if (std::count(verdict.by_hyperplane.begin(), verdict.by_hyperplane.end(), true) == planes)
    verdict.separable = true;
}

/// sum weight * max(0, 1 - margin)^power
double total_loss(const Matrix& margins, const Targets& targets, int power) {
  double sum = 0;
  for (Index h = 0; h < margins.rows; ++h) {
    const Array slacks = (1 - row_of(margins, h).array()).max(0.0);
    sum += map(targets.sample_weight).dot((power == 1 ? slacks : slacks.square()).matrix());
  }
  return sum;
}

}  // namespace

SeparationFit separate(const Input& x, const Targets& targets, const SeparationPlan& plan,
                       Context& context) {
  x.require_finite(context);
  const SearchSpace space(x, targets, plan, context);
  const Index planes = hyperplane_count(targets.class_count());
  std::vector<Separation> found(planes);
  std::vector<Budget> budgets(planes, Budget(plan.max_iterations, context.monitor()));
  solve_each(std::vector<double>(planes, space.cycles()), context, [&](Index h, int, double share) {
    const Halfspaces problem = space.problem(h);
    ProgressShare progress(context.monitor(), share);
    const auto holds = [&](const Array& weights) {
      return space.is_certificate(weights * problem.y, context);
    };
    Separator separator(problem, space.factorise, holds, budgets[h], progress, context);
    found[h] = plan.search(separator);
  });

  SeparationFit fit{space.model(found, context), {}, {}, {}, 0, {}};
  for (Index h = 0; h < planes; ++h) {
    add_outcome(fit.summary, found[h].converged ? Status::converged : budgets[h].failure(),
                budgets[h].used());
    fit.gap = std::max(fit.gap, found[h].gap);
    // A hyperplane that has finished keeps its last value in the sum.
    const std::vector<double>& history = found[h].history;
    fit.history.resize(std::max(fit.history.size(), history.size()),
                       fit.history.empty() ? 0 : fit.history.back());
    for (Index k = 0; k < length(fit.history) && !history.empty(); ++k)
      fit.history[k] += history[std::min(k, length(history) - 1)];
  }
  judge(x, targets, found, fit, context);
  fit.summary.seconds = context.monitor().seconds();
  return fit;
}

Fit<LinearModel, HoKashyapSummary> fit_ho_kashyap(const MatrixView& x,
                                                  const std::vector<int>& labels,
                                                  const HoKashyapOptions& options) {
  require(options.rate > 0 && options.rate <= 1, "rate is ", options.rate,
          "; it must be in (0, 1]");
  require_positive("tolerance", options.tolerance);
  const Input input(x);
  Context context(options);
  const Targets targets = make_targets(x.rows(), labels, options.sample_weight);
  const auto search = [&](Separator& separator) {
    return options.method == HoKashyapMethod::newton
               ? separator.ho_kashyap_newton(options.tolerance)
               : separator.ho_kashyap_classic(options.rate, options.tolerance);
  };
  SeparationFit fit =
      separate(input, targets, {search, options.max_iterations.value_or(100'000)}, context);
  const double objective = total_loss(fit.margins, targets, 2);
  map(fit.margins) = map(fit.margins).cwiseMax(1.0);
  return {fit.model,
          {fit.summary, std::move(fit.verdict), objective, std::move(fit.history),
           std::move(fit.margins)}};
}

Fit<LinearModel, LpSummary> fit_lp(const MatrixView& x, const std::vector<int>& labels,
                                   const LpOptions& options) {
  require_positive("tolerance", options.tolerance);
  const Input input(x);
  Context context(options);
  const Targets targets = make_targets(x.rows(), labels, options.sample_weight);
  require_square_fits("The LP", length(targets.rows), x.cols(),
                      "Use the Ho-Kashyap method or check_separability, which iterate.");
  const auto search = [&](Separator& separator) {
    return separator.least_slack(options.tolerance);
  };
  SeparationFit fit = separate(input, targets, {search, options.max_iterations, true}, context);
  // A separating hyperplane has no slack but for the rounding of its least margin.
  const double objective =
      fit.verdict.separable == true && fit.gap == 0 ? 0 : total_loss(fit.margins, targets, 1);
  return {fit.model, {fit.summary, std::move(fit.verdict), objective, fit.gap}};
}

Separability check_separability(const MatrixView& x, const std::vector<int>& labels,
                                const IterativeOptions& options) {
  // Only the verdict is wanted, so a certificate is sought long before the minimum is reached.
  auto [model, summary] = fit_ho_kashyap(x, labels, {options, HoKashyapMethod::newton, 1, 0.02});
  return {std::move(summary.verdict), std::move(model)};
}

}  // namespace ldfcore
