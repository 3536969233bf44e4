#include "linear/coordinate_descent.h"

#include <algorithm>
#include <utility>

#include "core/random.h"

namespace ldfcore {
namespace {

class CoordinateDescent {
 public:
  CoordinateDescent(const SvmProblem& problem, const DampedDesign& design, const Iterate& start,
                    Context& context)
      : design_(design),
        x_(design.x),
        context_(context),
        hinge_(problem.loss == Loss::hinge),
        penalty_(problem.rows.has_bias ? 0.025 * design.squared_norms.mean() + 1e-200 : 0),
        reader_(x_.input()) {
    const Halfspaces& rows = problem.rows;
    const Array alpha = start.alpha.min(hinge_ ? rows.cost : start.alpha);
    const Vector combined = rows.combine(alpha, context);
    now_ = {combined.head(x_.cols()), combined[x_.cols()]};
    anchors_ = now_.w(design.columns).cwiseProduct(design.factors);
    now_.w(design.columns) = start.a(design.columns).cwiseQuotient(design.factors);
    anchors_ = now_.w(design.columns) - anchors_;
    earlier_ = now_;
    multiplier_ = start.a[x_.cols()] - penalty_ * now_.imbalance;
    if (rows.has_bias && start.a.isZero(0))
      multiplier_ = (rows.cost * rows.y).sum() / rows.cost.sum();
    variables_.reserve(rows.size());
    for (Index k = 0; k < rows.size(); ++k) {
      const double curvature =
          design.squared_norms[k] + penalty_ + (hinge_ ? 0 : 0.5 / rows.cost[k]);
      variables_.push_back(
          {alpha[k], alpha[k], rows.y[k], rows.cost[k], 1 / std::max(curvature, 1e-200)});
      active_.push_back({RowId(k), rows.rows[k]});
    }
    all_ = active_;
  }

  Index active() const { return length(active_); }

  Iterate iterate() const {
    Iterate out{Vector(x_.cols() + 1), Array(length(variables_))};
    out.a << now_.w, bias();
    out.a(design_.columns).array() *= design_.factors.array();
    for (Index k = 0; k < out.alpha.size(); ++k) out.alpha[k] = variables_[k].alpha;
    return out;
  }

  /// Visits the active rows in random order. Returns the relative duality gap as they saw it.
  double pass() {
    cycles_since_leap_ += double(active()) * visit_cycles(x_);
    if (passes_ >= 3 && cycles_since_leap_ > 8 * double(x_.cols())) leap();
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
    threshold_ = 0.1 * pass.steepest;
    multiplier_ = bias();
    move_anchors();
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
    double alpha;
    double earlier;  // Alpha before the last leap.
    double y, cost, inverse_curvature;
  };
  /// The sums of alpha y x and of alpha y.
  struct State {
    Vector w;
    double imbalance;
  };
  struct Entry {
    RowId position, row;
  };
  struct Pass {
    Index kept = 0;
    double steepest = 0;  // Of the projected gradients.
    double gap = 0;
  };

  double upper_bound(const Variable& v) const { return hinge_ ? v.cost : kInfinity; }
  /// What the squared hinge adds to the diagonal of the dual.
  double ridge(const Variable& v) const { return hinge_ ? 0 : 0.5 / v.cost; }

  bool is_settled(const Variable& v, double gradient) const {
    return (v.alpha == v.earlier) & (((v.alpha == 0) & (gradient > threshold_)) |
                                     ((v.alpha == upper_bound(v)) & (gradient < -threshold_)));
  }

  double bias() const { return multiplier_ + penalty_ * now_.imbalance; }

  void add_row(const DoubleRow& row, double factor, State& to) const {
    routines_.add_rows(&row, 1, x_.pending_centre(), &factor, to.w.data());
    to.imbalance += factor;
  }
  void add_row(RowId row, double factor, State& to) {
    add_row(reader_.read({&row, 1})[0], factor, to);
  }

  /// A damped column has the penalty (u - anchor)^2 / 2 on its weight u. That is the true penalty
  /// and a pull towards the last pass's u, if the anchor is (1 - factor^2) times that.
  void move_anchors() {
    const Vector shift =
        (1 - design_.factors.array().square()) * now_.w(design_.columns).array() - anchors_.array();
    anchors_ += shift;
    now_.w(design_.columns) += shift;
    earlier_.w(design_.columns) += shift;
  }

  /// Passes creep along flat directions, such as that of two like rows with opposite labels. So the
  /// free variables carry on along their move since the last leap, for as long as that pays.
  void leap() {
    cycles_since_leap_ = 0;
    State& move = earlier_;
    move.w = now_.w - earlier_.w;
    move.imbalance = now_.imbalance - earlier_.imbalance;
    double slope = 0, curvature = 0;
    for (const Entry& entry : active_) {
      Variable& v = variables_[entry.position];
      const double change = v.alpha - v.earlier;
      if (change != 0 && (v.alpha == 0 || v.alpha == upper_bound(v))) {
        add_row(entry.row, -v.y * change, move);
        v.earlier = v.alpha;
      } else {
        slope += (ridge(v) * v.alpha - 1) * change;
        curvature += ridge(v) * change * change;
      }
    }
    slope += now_.w.dot(move.w) + bias() * move.imbalance;
    curvature += move.w.squaredNorm() + penalty_ * move.imbalance * move.imbalance;
    // Each leap multiplies the rounding in the move, until one of no length starts afresh.
    double distance = slope < 0 && curvature > 0 && rounding_growth_ < 1e3 ? -slope / curvature : 0;
    for (int tries = 0; try_leap(move, distance) > 0; ++tries) distance *= tries < 3 ? 0.3 : 0;
    rounding_growth_ = 1 + distance * rounding_growth_;

    for (const Entry& entry : active_) {
      Variable& v = variables_[entry.position];
      v.earlier = std::exchange(
          v.alpha, std::clamp(v.alpha + distance * (v.alpha - v.earlier), 0.0, upper_bound(v)));
    }
    std::swap(earlier_, now_);
    std::swap(now_, trial_);
  }

  /// Sets `trial_` to where a leap would land within the bounds. Returns how the objective changes.
  double try_leap(const State& move, double distance) {
    trial_.w = now_.w + distance * move.w;
    trial_.imbalance = now_.imbalance + distance * move.imbalance;
    double rise = 0;
    for (const Entry& entry : active_) {
      const Variable& v = variables_[entry.position];
      const double wanted = v.alpha + distance * (v.alpha - v.earlier);
      const double alpha = std::clamp(wanted, 0.0, upper_bound(v));
      if (alpha != wanted) add_row(entry.row, v.y * (alpha - wanted), trial_);
      rise += (alpha - v.alpha) * (ridge(v) * (alpha + v.alpha) / 2 - 1);
    }
    const double shift = trial_.imbalance - now_.imbalance;
    return rise + (trial_.w - now_.w).dot(trial_.w + now_.w) / 2 +
           shift * (bias() + penalty_ * shift / 2);
  }

  /// Minimises over the variable of rows[0]; the others are the rows to come. Returns false to
  /// shrink it.
  bool visit(Span<DoubleRow> rows, Variable& v, Pass& pass) {
    double dot = 0;
    routines_.dots(rows.data, 1, rows.size - 1, x_.pending_centre(), now_.w.data(), &dot);
    const double excess = v.y * (dot + bias()) - 1;
    if (is_settled(v, excess)) return false;
    const double slack = std::max(0.0, -excess), own = ridge(v) * v.alpha;
    pass.gap += v.cost * slack * (hinge_ ? 1 : slack) + v.alpha * (excess + own / 2);
    const double gradient = excess + own;
    const double alpha = std::clamp(v.alpha - gradient * v.inverse_curvature, 0.0, upper_bound(v));
    if (alpha == v.alpha) return true;
    pass.steepest = std::max(pass.steepest, std::abs(gradient));
    add_row(rows[0], v.y * (alpha - v.alpha), now_);
    v.alpha = alpha;
    return true;
  }

  /// The dual objective, roughly.
  void measure_objective() {
    double sum = 0;
    for (const Variable& v : variables_) sum += v.alpha;
    objective_ = std::max({sum / 2, hinge_ ? sum - now_.w.squaredNorm() / 2 : 0, 1e-300});
  }

  const DampedDesign& design_;
  const Design& x_;
  Context& context_;
  const compute::VectorRoutines& routines_ = compute::vector_routines();
  const bool hinge_;
  double penalty_;  // Of the augmented Lagrangian.
  BlockReader reader_;
  Random random_{0};
  double multiplier_;  // Of the constraint.
  State now_, earlier_, trial_;
  Vector anchors_;  // What the damped columns have in w beyond their sums.
  double cycles_since_leap_ = 0;
  double rounding_growth_ = 1;
  std::vector<Variable> variables_;
  std::vector<Entry> all_, active_;
  std::vector<RowId> ids_;
  double threshold_ = kInfinity;  // The gradient beyond which a variable at its bound is shrunk.
  double objective_ = 0;
  Index passes_ = 0;
};

}  // namespace

ProvenIterate descend_coordinates(const SvmProblem& problem, const DampedDesign& design,
                                  const Iterate& start, double max_visits, Budget& budget,
                                  ProgressShare& progress, Context& context) {
  CoordinateDescent solver(problem, design, start, context);
  // The gap seen during a pass lags behind the true one, so the first proof is tried early.
  double trigger = 2 * problem.tolerance, since_proof = 0, best_dual = -kInfinity,
         best_gap = kInfinity;
  int idle_proofs = 0;
  double allowed = max_visits, seen_halfway = 0;
  for (double visits = 0; visits < allowed && idle_proofs < 20 && budget.take();) {
    const auto count = double(solver.active() + 16);
    visits += 1.1 * count, since_proof += count;  // A tenth more for the proofs.
    const double seen = solver.pass();
    progress.report_residual(seen, problem.tolerance);
    // It may overrun if its pace since halfway promises an end within four times the allowance.
    if (visits < max_visits / 2) seen_halfway = seen;
    if (visits >= allowed && seen * std::pow(seen / seen_halfway, 6) < problem.tolerance)
      allowed = 4 * max_visits;
    // Wrongly shrunk rows show only in a proof, so one is made now and then in any case.
    if (seen > trigger && since_proof < 5 * double(problem.rows.size())) continue;
    ProvenIterate proven = prove(problem, solver.iterate(), context);
    if (proven.gap() <= problem.tolerance) return proven;
    idle_proofs = proven.dual > best_dual || proven.gap() < best_gap ? 0 : idle_proofs + 1;
    best_dual = std::max(best_dual, proven.dual), best_gap = std::min(best_gap, proven.gap());
    if (seen <= trigger)
      trigger = std::max(0.3 * trigger, 0.7 * seen * problem.tolerance / proven.gap());
    solver.reactivate(proven.margins / proven.stretch);
    since_proof = 0;
  }
  return prove(problem, solver.iterate(), context);
}

}  // namespace ldfcore
