// Coordinate descent goes first where a second-order method is dear, for about a fifth of what
// that would cost. Whatever is left unsolved then goes to the second-order method.
#include "linear/linear_svm.h"

#include <algorithm>
#include <deque>

#include "core/gram.h"
#include "core/multiclass.h"
#include "core/sample_space.h"
#include "linear/coordinate_descent.h"
#include "linear/normal_system.h"
#include "linear/second_order.h"
#include "linear/separability.h"

namespace ldfcore {
namespace {

class LinearSvmTrainer {
 public:
  LinearSvmTrainer(const Input& x, const Targets& targets, const LinearSvmOptions& options,
                   double share, Context& context)
      : x_(x),
        targets_(targets),
        options_(options),
        context_(context),
        design_(x, targets.rows,
                options.fit_intercept ? Design::Centring::all : Design::Centring::none),
        planes_(hyperplane_count(targets.class_count())),
        loss_(options.loss),
        costs_(planes_, options.c),
        points_(planes_),
        budgets_(planes_, Budget(options.max_iterations, context.monitor())) {
    for (Index h = 0; h < planes_; ++h)
      progress_.emplace_back(context.monitor(), share / double(planes_));
  }

  Fit<LinearModel, LinearSvmSummary> fit() {
    const Index rows = length(targets_.rows);
    const bool wide = prefers_sample_space(rows, x_.cols()) &&
                      rows <= (x_.is_sparse() ? kMostSparseRowsInSpan : kMaxSide);
    const bool factorise = wide || factorising_pays(design_, rows);
    if (!wide && affordable_visits(wide, factorise) > 0) design_.prefer_rows(context_);
    const double visits = affordable_visits(wide, factorise);
    const DampedDesign plain(design_, targets_, context_);
    if (rows < x_.rows() || !(plain.squared_norms.sum() < 1e280)) x_.require_finite(context_);
    const std::optional<LinearModel> start =
        std::isinf(options_.c) ? bound_hard_margin() : options_.start;

    // Most fits end within a few passes, and are spared the search for columns to damp.
    const bool descends = visits > 0 && (!wide || rows > 200),
               staged = descends && visits > 100 * double(rows);
    const bool may_ease = factorise && !wide && !start;
    for_each_unsolved(double(rows) * (descends ? 10 * visit_cycles(design_) : 20), [&](Index h) {
      Iterate first = starting_point(start, h);
      points_[h] = !descends ? prove(make_problem(h), std::move(first), context_)
                   : staged  ? descend(h, plain, first, 20 * double(rows), false)
                             : descend(h, plain, first, visits, may_ease);
    });
    if (staged) descend_further(plain, visits, may_ease);
    if (wide) {
      finish_in_sample_space();
    } else {
      for_each_unsolved(second_order_cycles(design_, rows, loss_), [&](Index h) {
        points_[h] = solve_second_order(make_problem(h), std::move(points_[h]), factorise,
                                        budgets_[h], progress_[h], context_);
      });
    }
    return result();
  }

 private:
  /// The row visits that coordinate descent may spend on one hyperplane; 0 if it should not start.
  double affordable_visits(bool wide, bool factorise) const {
    const Index rows = length(targets_.rows);
    const double visit = visit_cycles(design_);
    // Conjugate gradients make slow work of the hinge above all, so they are the last resort.
    if (!factorise) return (loss_ == Loss::hinge ? 10000 : 3000) * double(rows);
    if (wide)
      return (sample_space_cycles(design_, rows) / double(planes_) + 10 * cholesky_cycles(rows)) /
             visit;
    const double visits = 0.2 * second_order_cycles(design_, rows, loss_) / visit;
    return gram_row_cycles(design_) + cholesky_cycles(x_.cols()) * 10 / double(rows) > 6 * visit
               ? visits
               : 0;
  }

  /// If some w0 separates with margin 1, then sum(alpha) = |w|^2 <= |w0|^2 at the optimum. So with
  /// that cost, the hinge loss gives the hard margin exactly.
  LinearModel bound_hard_margin() {
    const auto search = [](Separator& separator) { return separator.ho_kashyap_newton(0.02); };
    const SeparationFit found =
        separate(x_, targets_, {search, {}, false, options_.fit_intercept}, context_);
    if (found.verdict.separable == false) {
      throw NotSeparableError(
          "C is infinite, but no hyperplane separates the classes. Use a finite C; "
          "check_separability gives the proof.");
    }
    const double lightest =
        map(targets_.present_weights()).minCoeff() * map(targets_.class_factors).minCoeff();
    for (Index h = 0; h < planes_; ++h)
      costs_[h] = (row_of(found.model.parameters().weights, h).squaredNorm() + 1e-200) / lightest;
    loss_ = Loss::hinge;
    if (!found.verdict.separable) undecided_ = found.summary.status;
    return found.model;
  }

  SvmProblem make_problem(Index h) const {
    SvmProblem problem = {Halfspaces::of(design_, targets_.rows, targets_, h, costs_[h]), loss_,
                          options_.tolerance};
    problem.rows.has_bias = options_.fit_intercept;
    return problem;
  }

  Iterate starting_point(const std::optional<LinearModel>& start, Index h) const {
    Iterate point{Vector::Zero(x_.cols() + 1), Array::Zero(length(targets_.rows))};
    if (!start) return point;
    const LinearParameters& model = start->parameters();
    if (model.classes != targets_.classes || model.weights.cols != x_.cols()) return point;
    const double bias = model.intercepts[h] - design_.raw_intercept(model.weights.row(h), 0);
    point.a << row_of(model.weights, h), options_.fit_intercept ? bias : 0;
    const Matrix& multipliers = options_.start_multipliers;
    if (multipliers.cols == x_.rows()) {
      require_shape("start_multipliers", multipliers, planes_, x_.rows());
      point.alpha = row_of(multipliers, h)(targets_.rows).cwiseMax(0.0);
    }
    return point;
  }

  bool is_solved(Index h) const {
    return points_[h].a.size() > 0 && points_[h].gap() <= options_.tolerance;
  }

  std::vector<Index> unsolved() const {
    std::vector<Index> planes;
    for (Index h = 0; h < planes_; ++h) {
      if (!is_solved(h) && !budgets_[h].exhausted()) planes.push_back(h);
    }
    return planes;
  }

  template <class Solve>
  void for_each_unsolved(double cycles, const Solve& solve) {
    const std::vector<Index> planes = unsolved();
    solve_each(std::vector<double>(planes.size(), cycles), context_,
               [&](Index k, int, double) { solve(planes[k]); });
  }

  /// Coordinate descent takes about cost |x|^2 visits a row. Where it cannot finish, it may ease
  /// the cost, and so at least show which rows are near the margin.
  ProvenIterate descend(Index h, const DampedDesign& design, const Iterate& start, double visits,
                        bool may_ease) {
    SvmProblem problem = make_problem(h);
    const double ease = visits / problem.rows.cost.matrix().dot(design.squared_norms);
    const bool eases = may_ease && ease < 0.05;
    if (eases) problem.rows.cost *= ease, problem.tolerance = 0.2;
    ProvenIterate found =
        descend_coordinates(problem, design, start, visits, budgets_[h], progress_[h], context_);
    if (!eases) return found;
    found = prove(make_problem(h), found.unstretched(), context_);
    // With little slack the cost hardly matters, and the true one is no harder.
    return found.gap() < 0.9 ? descend(h, design, found.unstretched(), visits, false) : found;
  }

  void descend_further(const DampedDesign& plain, double visits, bool may_ease) {
    if (unsolved().empty()) return;
    const std::optional<DampedDesign> damped = DampedDesign::of(
        design_, targets_, *std::min_element(costs_.begin(), costs_.end()), context_);
    for_each_unsolved(visits, [&](Index h) {
      points_[h] = descend(h, damped ? *damped : plain, points_[h].unstretched(), visits, may_ease);
    });
  }

  void finish_in_sample_space() {
    if (unsolved().empty()) return;
    const SampleSpace space(design_, targets_.rows, {}, context_);
    const double cycles = second_order_cycles(Design(Input(space.coordinates().view()), {}),
                                              length(targets_.rows), loss_);
    for_each_unsolved(cycles, [&](Index h) {
      points_[h] = solve_in_sample_space(make_problem(h), space, points_[h].unstretched(),
                                         budgets_[h], progress_[h], context_);
    });
  }

  Fit<LinearModel, LinearSvmSummary> result() {
    LinearSvmSummary summary;
    summary.status = undecided_;
    summary.multipliers = summary.slacks = Matrix(planes_, x_.rows());
    std::vector<Vector> solutions;
    for (Index h = 0; h < planes_; ++h) {
      ProvenIterate& point = points_[h];
      // A dual method that is cut short can leave a hyperplane that is worse than none.
      if (!is_solved(h)) point.improve_by(prove(make_problem(h), starting_point({}, h), context_));
      add_outcome(summary, is_solved(h) ? Status::converged : budgets_[h].failure(),
                  budgets_[h].used());
      // A hard margin is met exactly, at a cost that the hinge loss has paid for already.
      const double least = point.margins.minCoeff();
      if (std::isinf(options_.c) && least > 0 && least < 1) {
        point.a /= least, point.margins /= least;
        point.primal = point.a.head(x_.cols()).squaredNorm() / 2;
      }
      summary.objective += point.primal;
      summary.gap = std::max(summary.gap, point.gap());
      summary.margins.push_back(1 / point.a.head(x_.cols()).norm());
      const Array slacks = (1 - point.margins).max(0.0);
      for (Index k = 0; k < slacks.size(); ++k) {
        summary.multipliers(h, targets_.rows[k]) = point.alpha[k];
        summary.slacks(h, targets_.rows[k]) = slacks[k];
      }
      solutions.push_back(std::move(point.a));
    }
    summary.support = nonzero_positions(Vector(map(summary.multipliers).colwise().sum()));
    LinearModel model = to_model(targets_.classes, solutions, design_, nullptr, context_);
    summary.seconds = context_.monitor().seconds();
    return {std::move(model), std::move(summary)};
  }

  const Input& x_;
  const Targets& targets_;
  const LinearSvmOptions& options_;
  Context& context_;
  Design design_;
  Index planes_;
  Loss loss_;
  std::vector<double> costs_;
  std::vector<ProvenIterate> points_;
  std::vector<Budget> budgets_;
  std::deque<ProgressShare> progress_;
  Status undecided_ = Status::converged;  // Why a hard margin's existence is unknown, if it is.
};

}  // namespace

void check_linear_svm_options(const LinearSvmOptions& options) {
  require(options.c > 0, "C is ", options.c, "; it must be positive");
  require_positive("tolerance", options.tolerance);
}

Fit<LinearModel, LinearSvmSummary> solve_linear_svm(const Input& x, const Targets& targets,
                                                    const LinearSvmOptions& options, double share,
                                                    Context& context) {
  return LinearSvmTrainer(x, targets, options, share, context).fit();
}

Fit<LinearModel, LinearSvmSummary> fit_linear_svm(const MatrixView& x,
                                                  const std::vector<int>& labels,
                                                  const LinearSvmOptions& options) {
  check_linear_svm_options(options);
  const Input input(x);
  Context context(options);
  return solve_linear_svm(
      input, make_targets(x.rows(), labels, options.sample_weight, options.class_weight), options,
      1, context);
}

}  // namespace ldfcore
