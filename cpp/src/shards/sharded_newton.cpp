#include "shards/sharded_newton.h"

#include <algorithm>

#include "core/cholesky.h"
#include "core/multiclass.h"
#include "linear/halfspaces.h"

namespace ldfcore {
namespace {

/// One hyperplane. Each pass over the rows tries one point: the Newton step, or a shorter one if
/// the last try did not lower the objective.
class Descent {
 public:
  Descent(const ShardedProblem& problem, const Cholesky& regulariser, Vector start)
      : problem_(problem),
        regulariser_(regulariser),
        cols_(regulariser.size()),
        a_(std::move(start)),
        direction_(Vector::Zero(cols_ + 1)) {}

  Vector trial() const { return a_ + step_ * direction_; }
  const Vector& a() const { return a_; }
  double objective() const { return objective_; }
  double gap() const {
    return std::isinf(objective_) ? 1 : std::max(0.0, (objective_ - dual_) / objective_);
  }
  /// The share of the objective that the next step hopes to remove.
  double promise() const { return std::isinf(objective_) ? 1 : -slope_ / (2 * objective_); }
  bool stuck() const { return step_ < 1e-6 || promise() < 1e-17; }
  double squared_norm(const Vector& a) const {
    return a.head(cols_).dot(map(problem_.regulariser) * a.head(cols_));
  }

  void learn(HingeSums& sums, Context& context) {
    const Vector point = trial();
    const double value = squared_norm(point) / 2 + problem_.c * map(sums.losses).sum();
    dual_ = std::max(dual_, value - gap_at(point, sums));
    if (!(value <= objective_ * (1 + 1e-13))) {
      // The minimum of the parabola through what is known along the line.
      step_ *= std::clamp(-slope_ * step_ / (2 * (value - objective_ - slope_ * step_)), 0.1, 0.7);
      return;
    }
    a_ = point, objective_ = value, step_ = 1;
    Vector gradient = -2 * problem_.c * (row_of(sums.pulls, 0) + row_of(sums.pulls, 1));
    gradient.head(cols_) += map(problem_.regulariser) * a_.head(cols_);
    auto hessian = map(sums.normal);
    hessian *= 2 * problem_.c;
    hessian.topLeftCorner(cols_, cols_) += map(problem_.regulariser);
    if (!problem_.has_bias) hessian.row(cols_).setZero(), hessian.col(cols_).setZero();
    direction_ = -Cholesky(sums.normal, {1e-15}, context).solve(gradient);
    slope_ = gradient.dot(direction_);
  }

 private:
  /// The duality gap at alpha = 2 c weight * slack, with the heavier side scaled down to
  /// sum(alpha y) = 0. It is a sum of squares, so nothing cancels.
  double gap_at(const Vector& point, const HingeSums& sums) const {
    const double totals[2] = {-sums.pulls(0, cols_), sums.pulls(1, cols_)};
    Vector residual = map(problem_.regulariser) * point.head(cols_);
    double gap = 0;
    for (const Index side : {0, 1}) {
      const double scale = problem_.has_bias && totals[side] > totals[1 - side]
                               ? totals[1 - side] / totals[side]
                               : 1;
      residual -= 2 * problem_.c * scale * row_of(sums.pulls, side).head(cols_);
      gap += problem_.c * (1 - scale) * (1 - scale) * sums.losses[side];
    }
    return gap + regulariser_.whiten(residual).squaredNorm() / 2;
  }

  const ShardedProblem& problem_;
  const Cholesky& regulariser_;
  Index cols_;
  Vector a_, direction_;
  double step_ = 1, slope_ = 0, objective_ = kInfinity, dual_ = 0;
};

}  // namespace

Fit<LinearParameters, GapSummary> solve_on_shards(const Ask& ask, const ShardedProblem& problem,
                                                  Context& context) {
  const Index cols = problem.regulariser.rows, classes = length(problem.classes),
              planes = hyperplane_count(classes);
  const Cholesky regulariser(problem.regulariser, {1e-15}, context);
  std::vector<std::optional<Descent>> descents(planes);
  std::vector<Budget> budgets(planes,
                              Budget(problem.max_iterations.value_or(300), context.monitor()));
  ProgressShare progress(context.monitor(), 1);

  // A sample of the rows takes the first, long steps.
  const Index sample_stride = problem.rows / (16 * cols + 2000);
  std::vector<Index> strides = {1};
  if (sample_stride >= 4) strides.insert(strides.begin(), sample_stride);
  Question question = problem.question;
  question.topic = Topic::hinge;
  const Index at_once = std::max<Index>(1, (Index(16) << 20) / (cols * cols));
  for (const Index stride : strides) {
    question.stride = stride;
    for (auto& descent : descents)
      descent.emplace(problem, regulariser,
                      descent ? Vector(descent->a()) : Vector(Vector::Zero(cols + 1)));
    while (true) {
      std::vector<Index> open;
      for (Index h = 0; h < planes && length(open) < at_once; ++h) {
        const Descent& d = *descents[h];
        const bool done = stride > 1 ? d.promise() < 0.01 : d.gap() <= problem.tolerance;
        // Every hyperplane gets one full pass whatever the limits, which measures its objective.
        if (!done && !d.stuck() &&
            (budgets[h].take() || (stride == 1 && std::isinf(d.objective()))))
          open.push_back(h);
      }
      if (open.empty()) break;
      question.points = Matrix(length(open), cols + 1);
      question.positives.clear();
      for (Index k = 0; k < length(open); ++k) {
        row_of(question.points, k) = descents[open[k]]->trial();
        question.positives.push_back(problem.classes[positive_class(classes, open[k])]);
      }
      Answer answer = ask(question);
      require(answer.hinges.size() == open.size(), "the shards did not answer the question");
      solve_each(
          std::vector(open.size(), cholesky_cycles(cols)), context,
          [&](Index k, int, double) { descents[open[k]]->learn(answer.hinges[k], context); });
      require(std::isfinite(descents[open[0]]->objective()),
              "the objective overflows; scale the data down or lower C");
      if (stride == 1) progress.report_residual(descents[open.back()]->gap(), problem.tolerance);
    }
  }

  Fit<LinearParameters, GapSummary> fit{{problem.classes, Matrix(planes, cols), {}}, {}};
  for (Index h = 0; h < planes; ++h) {
    const Descent& d = *descents[h];
    row_of(fit.model.weights, h) = d.a().head(cols);
    fit.model.intercepts.push_back(d.a()[cols] -
                                   map(question.centre).dot(d.a().head(length(question.centre))));
    add_outcome(fit.summary,
                d.gap() <= problem.tolerance ? Status::converged : budgets[h].failure(),
                budgets[h].used());
    fit.summary.objective += d.objective();
    fit.summary.gap = std::max(fit.summary.gap, d.gap());
    fit.summary.margins.push_back(1 / std::sqrt(d.squared_norm(d.a())));
  }
  fit.summary.seconds = context.monitor().seconds();
  return fit;
}

}  // namespace ldfcore
