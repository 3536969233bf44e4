// The squared hinge takes plain Newton steps. The hinge takes them on an augmented Lagrangian whose
// curved piece narrows around the margin, so that late steps involve few rows; where that drags on,
// as it does when the problem is nearly an LP, the interior-point method takes over.
#include "linear/second_order.h"

#include <algorithm>

#include "core/gram.h"
#include "linear/interior_point.h"
#include "linear/newton.h"

namespace ldfcore {
namespace {

class SecondOrderSolver {
 public:
  SecondOrderSolver(const SvmProblem& problem, bool factorise, Budget& budget,
                    ProgressShare& progress, Context& context)
      : problem_(problem),
        factorise_(factorise),
        budget_(budget),
        progress_(progress),
        context_(context) {}

  ProvenIterate solve(ProvenIterate start) {
    best_ = std::move(start);
    const bool hinge = problem_.loss == Loss::hinge;
    // A good start can take a narrow piece at once.
    const double stiffness = hinge ? std::clamp(0.1 / best_.gap(), 0.1, 3.0) : 2;
    const bool may_switch = hinge && factorise_;
    if (newton(best_.unstretched(), stiffness, may_switch ? newton_allowance() : 2000) ||
        !factorise_ || budget_.exhausted())
      return best_;
    if (!hinge) {
      // With slacks lost in rounding the margin is in effect hard, which is the same for both
      // losses.
      const SvmProblem hard = {problem_.rows, Loss::hinge, problem_.tolerance / 2};
      const ProvenIterate found = SecondOrderSolver(hard, true, budget_, progress_, context_)
                                      .solve(prove(hard, best_, context_));
      keep_if_better(prove(problem_, found, context_));
      return best_;
    }
    // Interior multipliers are never quite zero; Newton steps from them find the exact support.
    const ProvenIterate interior = interior_point();
    if (!newton(interior, 1e3, 20)) keep_if_better(interior);
    return best_;
  }

 private:
  /// The Newton steps that cost about as much as the interior-point method would.
  int newton_allowance() const {
    const Design& x = *problem_.rows.x;
    const auto rows = double(problem_.rows.size());
    const double factor = cholesky_cycles(x.cols());
    const double interior = rows * (gram_row_cycles(x) + 4 * x.row_cycles() + 100) + factor;
    const double newton = rows * (x.row_cycles() + 40) +
                          std::min(rows, 0.05 * rows + double(x.cols())) * gram_row_cycles(x) +
                          factor;
    return int(std::clamp(25 * interior / newton, 40.0, 300.0));
  }

  /// Returns whether the problem is solved.
  bool keep_if_better(ProvenIterate found) {
    if (found.gap() > problem_.tolerance) found.improve_by(best_);
    best_ = std::move(found);
    return best_.gap() <= problem_.tolerance;
  }

  bool newton(const Iterate& start, double stiffness, int max_steps) {
    const bool hinge = problem_.loss == Loss::hinge;
    const Halfspaces& rows = problem_.rows;
    Newton solver(rows, start.a, 1, factorise_, context_);
    solver.set_loss(hinge ? start.alpha : Array(Array::Zero(rows.size())), stiffness,
                    hinge ? 1 : kInfinity);
    for (int steps = 0, idle = 0; steps < max_steps && idle < 4 && budget_.take(); ++steps) {
      const double gain = solver.step();
      const double primal = problem_.primal(solver.a(), solver.margins());
      const double mismatch =
          hinge ? problem_.complementarity(solver.alpha(), solver.margins()) : 0;
      const Vector g = solver.gradient();
      const double estimate = mismatch + g.head(rows.x->cols()).squaredNorm() / 2;
      progress_.report_residual((mismatch + gain) / primal, problem_.tolerance);
      if (estimate <= problem_.tolerance * primal &&
          keep_if_better(prove(problem_, {solver.a(), solver.alpha()}, context_)))
        return true;
      if (mismatch + gain <= problem_.tolerance * primal && proves_by_prediction(solver, primal))
        return true;
      const bool inner_solved = gain <= 0.005 * mismatch || estimate <= 3 * mismatch;
      if (mismatch > 0.7 * problem_.tolerance * primal && inner_solved && stiffness < 1e12) {
        solver.set_loss(solver.alpha(), stiffness *= 2.5, 1);
      } else {
        idle = gain <= 1e-24 * primal ? idle + 1 : 0;
      }
    }
    return keep_if_better(prove(problem_, {solver.a(), solver.alpha()}, context_));
  }

  bool proves_by_prediction(const Newton& solver, double primal) {
    Iterate dual = solver.predicted_dual();
    const double gap = problem_.complementarity(dual.alpha, solver.margins()) +
                       (solver.a() - dual.a).head(problem_.rows.x->cols()).squaredNorm() / 2;
    return gap <= problem_.tolerance * primal &&
           keep_if_better(prove(problem_, {solver.a(), std::move(dual.alpha)}, context_));
  }

  ProvenIterate interior_point() {
    InteriorPoint solver(problem_.rows, 1, context_);
    ProvenIterate best = best_;
    const double goal = std::min(1e-7, 0.01 * problem_.tolerance);
    for (int steps = 0; steps < 300 && budget_.take() && solver.step(); ++steps) {
      const double distance = solver.complementarity() / solver.primal();
      if (distance > problem_.tolerance) continue;
      ProvenIterate found = prove(problem_, {solver.a(), solver.alpha()}, context_);
      if (found.gap() < best.gap()) best = std::move(found);
      if (best.gap() <= goal || distance < 1e-3 * goal) break;
    }
    return solver.primal() < best.primal && best.gap() > problem_.tolerance
               ? prove(problem_, {solver.a(), solver.alpha()}, context_)
               : best;
  }

  const SvmProblem& problem_;
  bool factorise_;
  Budget& budget_;
  ProgressShare& progress_;
  Context& context_;
  ProvenIterate best_;
};

/// Marks the support, the rows inside the margin, and enough beyond for the hyperplane to move.
void mark_near_rows(const ProvenIterate& point, Index dimension, std::vector<char>& marked) {
  const Array& margins = point.margins;
  const Index wanted = (margins < 1).count() * 3 / 2 + 2 * dimension + 500;
  const Index stride = 1 + margins.size() / 2000;
  Array sample = margins(Eigen::seq(0, margins.size() - 1, stride));
  double* const last = &sample[std::min(wanted / stride, sample.size() - 1)];
  std::nth_element(sample.data(), last, sample.data() + sample.size());
  for (Index k = 0; k < margins.size(); ++k)
    marked[k] = char(marked[k] | int(margins[k] <= *last) | int(point.alpha[k] > 0));
}

}  // namespace

double second_order_cycles(const Design& x, Index rows, Loss loss) {
  const double steps = loss == Loss::hinge ? 25 : 6;
  return double(rows) * (gram_row_cycles(x) + steps * x.row_cycles()) +
         steps * cholesky_cycles(x.cols());
}

ProvenIterate solve_second_order(const SvmProblem& problem, ProvenIterate start, bool factorise,
                                 Budget& budget, ProgressShare& progress, Context& context) {
  // Rows far outside the margin are left out for as long as the proof on all rows allows.
  const Index size = problem.rows.size();
  std::vector<char> near(size);
  ProvenIterate best;
  for (int round = 0; round < 10 && start.gap() > problem.tolerance && !budget.exhausted();
       ++round) {
    mark_near_rows(start, factorise ? problem.rows.dimension() : 0, near);
    if (2 * std::count(near.begin(), near.end(), 1) > size) break;
    const std::vector<Index> positions = nonzero_positions(near);
    const bool in_span = !factorise && length(positions) <= kMostSparseRowsInSpan;
    const SvmProblem part = {problem.rows.subset(positions), problem.loss,
                             std::max(0.8 * problem.tolerance, 0.2 * std::min(start.gap(), 1.0))};
    const Iterate first = {start.a / start.stretch, start.alpha(positions)};
    const ProvenIterate found =
        in_span
            ? solve_in_sample_space(part, SampleSpace(*part.rows.x, part.rows.rows, {}, context),
                                    first, budget, progress, context)
            : SecondOrderSolver(part, factorise, budget, progress, context)
                  .solve(prove(part, first, context));
    Array alpha = Array::Zero(size);
    alpha(positions) = found.alpha;
    if (round == 0) best = start;
    start = prove(problem, {found.a, std::move(alpha)}, context);
    best.improve_by(start);
  }
  if (start.gap() > problem.tolerance && best.a.size() > 0) start = std::move(best);
  if (start.gap() <= problem.tolerance || budget.exhausted()) return start;
  return SecondOrderSolver(problem, factorise, budget, progress, context).solve(std::move(start));
}

ProvenIterate solve_in_sample_space(const SvmProblem& problem, const SampleSpace& space,
                                    const Iterate& start, Budget& budget, ProgressShare& progress,
                                    Context& context) {
  const Design coordinates(Input(space.coordinates().view()), {});
  SvmProblem small = problem;
  small.rows.x = &coordinates;
  small.rows.rows = all_rows(small.rows.size());
  const Index cols = coordinates.cols(), bias = problem.rows.x->cols();
  Iterate first{Vector(cols + 1), start.alpha};
  first.a << space.project(start.a.head(bias), context), start.a[bias];
  const ProvenIterate found =
      solve_second_order(small, prove(small, first, context), true, budget, progress, context);
  Vector a(bias + 1);
  a << row_of(space.lift(to_matrix(found.a.head(cols).transpose()), context), 0), found.a[cols];
  return prove(problem, {std::move(a), found.alpha}, context);
}

}  // namespace ldfcore
