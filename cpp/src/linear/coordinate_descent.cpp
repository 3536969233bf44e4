#include "linear/coordinate_descent.h"

#include <algorithm>

#include "core/random.h"

namespace ldfcore {
namespace {

class CoordinateDescent {
 public:
  CoordinateDescent(const SvmProblem& problem, const Vector& squared_norms, const Iterate& start,
                    Context& context)
      : x_(*problem.rows.x),
        context_(context),
        hinge_(problem.loss == Loss::hinge),
        penalty_(problem.rows.has_bias ? 0.05 * squared_norms.mean() + 1e-200 : 0),
        reader_(x_.input()) {
    const Halfspaces& rows = problem.rows;
    const Array alpha = start.alpha.min(hinge_ ? rows.cost : start.alpha);
    a_ = rows.combine(alpha, context);
    imbalance_ = a_[x_.cols()];
    a_[x_.cols()] = start.a[x_.cols()];
    variables_.reserve(rows.size());
    for (Index k = 0; k < rows.size(); ++k) {
      const double curvature = squared_norms[k] + penalty_ + (hinge_ ? 0 : 0.5 / rows.cost[k]);
      variables_.push_back({alpha[k], rows.y[k], rows.cost[k], 1 / std::max(curvature, 1e-200)});
      active_.push_back({RowId(k), rows.rows[k]});
    }
    all_ = active_;
  }

  Index active() const { return length(active_); }

  Iterate iterate() const {
    Iterate out{a_, Array(length(variables_))};
    for (Index k = 0; k < out.alpha.size(); ++k) out.alpha[k] = variables_[k].alpha;
    return out;
  }

  /// Visits the active rows in random order. Returns the relative duality gap as they saw it.
  double pass() {
    shuffle(active_, random_);
    const Index block = BlockReader::block_size(x_.input());
    Pass pass;
    for (Index first = 0; first < active(); first += block) {
      if (first / block % 64 == 63) context_.monitor().checkpoint();
      const Span<Entry> entries = Span(active_).part(first, block);
      ids_.clear();
      for (const Entry& entry : entries) {
        ids_.push_back(entry.row);
        Eigen::internal::prefetch(&variables_[entry.position].alpha);
      }
      const Span<DoubleRow> rows = reader_.read(ids_);
      for (Index i = 0; i < rows.size; ++i) {
        if (visit(rows.part(i, rows.size), variables_[entries[i].position], pass))
          active_[pass.kept++] = entries[i];
      }
    }
    active_.resize(pass.kept);
    highest_ = pass.highest > 0 ? pass.highest : kInfinity;
    lowest_ = pass.lowest < 0 ? pass.lowest : -kInfinity;
    a_[x_.cols()] += penalty_ * imbalance_;
    // Once the bias is about right, a lighter penalty couples the variables less.
    if (passes_ >= 3 && passes_ < 8) penalty_ *= 0.7;
    if (passes_ % 8 == 0 || passes_ < 3) measure_objective();
    ++passes_;
    return pass.gap / objective_;
  }

  /// Activates the rows that fresh margins show not to be settled.
  void reactivate(const Array& margins) {
    active_.clear();
    for (const Entry& entry : all_) {
      if (!is_settled(variables_[entry.position], margins[entry.position] - 1))
        active_.push_back(entry);
    }
    measure_objective();
  }

 private:
  struct Variable {
    double alpha, y, cost, inverse_curvature;
  };
  struct Entry {
    RowId position, row;
  };
  struct Pass {
    Index kept = 0;
    double highest = 0, lowest = 0;  // Of the projected gradients.
    double gap = 0;
  };

  bool is_settled(const Variable& v, double gradient) const {
    return (v.alpha == 0 && gradient > highest_) ||
           (hinge_ && v.alpha == v.cost && gradient < lowest_);
  }

  /// Minimises over the variable of rows[0]; the others are the rows to come. Returns false to
  /// shrink it.
  bool visit(Span<DoubleRow> rows, Variable& v, Pass& pass) {
    double dot = 0;
    double& bias = a_[x_.cols()];
    routines_.dots(rows.data, 1, rows.size - 1, x_.pending_centre(), a_.data(), &dot);
    const double excess = v.y * (dot + bias) - 1;
    if (is_settled(v, excess)) return false;
    const double slack = std::max(0.0, -excess), own = hinge_ ? 0 : 0.5 * v.alpha / v.cost;
    pass.gap += v.cost * slack * (hinge_ ? 1 : slack) + v.alpha * (excess + own / 2);
    const double gradient = excess + own;
    const double alpha =
        std::clamp(v.alpha - gradient * v.inverse_curvature, 0.0, hinge_ ? v.cost : kInfinity);
    if (alpha == v.alpha) return true;
    pass.highest = std::max(pass.highest, gradient);
    pass.lowest = std::min(pass.lowest, gradient);
    const double change = v.y * (alpha - v.alpha);
    v.alpha = alpha;
    routines_.add_rows(rows.data, 1, x_.pending_centre(), &change, a_.data());
    imbalance_ += change;
    bias += penalty_ * change;
    return true;
  }

  /// The dual objective, roughly.
  void measure_objective() {
    double sum = 0;
    for (const Variable& v : variables_) sum += v.alpha;
    objective_ =
        std::max({sum / 2, hinge_ ? sum - a_.head(x_.cols()).squaredNorm() / 2 : 0, 1e-300});
  }

  const Design& x_;
  Context& context_;
  const compute::VectorRoutines& routines_ = compute::vector_routines();
  const bool hinge_;
  double penalty_;  // Of the augmented Lagrangian.
  BlockReader reader_;
  Random random_{0};
  Vector a_;
  double imbalance_;  // sum(alpha y)
  std::vector<Variable> variables_;
  std::vector<Entry> all_, active_;
  std::vector<RowId> ids_;
  double highest_ = kInfinity, lowest_ = -kInfinity;
  double objective_ = 0;
  Index passes_ = 0;
};

}  // namespace

ProvenIterate descend_coordinates(const SvmProblem& problem, const Vector& squared_norms,
                                  const Iterate& start, double max_visits, Budget& budget,
                                  ProgressShare& progress, Context& context) {
  CoordinateDescent solver(problem, squared_norms, start, context);
  // The gap seen during a pass lags behind the true one, so the first proof is tried early.
  double trigger = 2 * problem.tolerance, since_proof = 0;
  for (double visits = 0; visits < max_visits && budget.take();) {
    const auto count = double(solver.active() + 16);
    visits += count, since_proof += count;
    const double seen = solver.pass();
    progress.report_residual(seen, problem.tolerance);
    // Wrongly shrunk rows show only in a proof, so one is made now and then in any case.
    if (seen > trigger && since_proof < 10 * double(problem.rows.size())) continue;
    ProvenIterate proven = prove(problem, solver.iterate(), context);
    if (proven.gap() <= problem.tolerance) return proven;
    if (seen <= trigger)
      trigger = std::max(0.3 * trigger, 0.7 * seen * problem.tolerance / proven.gap());
    solver.reactivate(proven.margins);
    visits += double(problem.rows.size()) / 2, since_proof = 0;
  }
  return prove(problem, solver.iterate(), context);
}

}  // namespace ldfcore
