#include "svm/smo.h"

#include <algorithm>
#include <numeric>

#include "svm/active_set.h"
#include "svm/gradient_errors.h"
#include "svm/subproblem.h"

namespace ldfcore {
namespace {

/// Notices when neither the violation nor the objective gets anywhere.
class StallWatch {
 public:
  bool stalled(double violation, double total_gain, Index steps_per_sweep) {
    const bool progress =
        violation < 0.9 * best_violation_ || total_gain > (1 + 1e-7) * marked_gain_;
    if (!progress) return ++idle_steps_ > 100 + 10 * steps_per_sweep;
    best_violation_ = std::min(best_violation_, violation);
    marked_gain_ = total_gain;
    idle_steps_ = 0;
    return false;
  }

 private:
  double best_violation_ = kInfinity;
  double marked_gain_ = 0;
  Index idle_steps_ = 0;
};

double least_cache_bytes(Index variables) {
  return double(kLeastCachedColumns * round_up(variables, 8)) * sizeof(double);
}

}  // namespace

int solvers_at_once(const SmoSettings& settings, Index variables, Index wanted) {
  // Where even one solver of this size cannot cache, a smaller problem could still use it all.
  return int(
      std::clamp(settings.total_cache_bytes / least_cache_bytes(variables), 1.0, double(wanted)));
}

/// The solving of one problem.
class SmoSolver::Run {
 public:
  Run(SmoSolver& solver, const DualProblem& problem, const SmoSettings& settings, Context& context,
      double progress_share)
      : solver_(solver),
        problem_(problem),
        settings_(settings),
        context_(context),
        progress_(context.monitor(), progress_share),
        v_{problem.rows,  std::vector<RowId>(problem.rows.size()),
           problem.start, problem.start_gradient.empty() ? problem.linear : problem.start_gradient,
           problem.lower, problem.upper},
        errors_(solver.data_, v_, problem.start_error) {
    std::iota(v_.origin.begin(), v_.origin.end(), 0);
    for (Index k = 0; k < v_.size(); ++k)
      widest_box_ = std::max(widest_box_, v_.upper[k] - v_.lower[k]);
  }

  DualSolution solve() {
    Status status = Status::converged;
    if (starts_in_float32()) {
      add_start(solver_.fast_.matrix());
      status = descend(solver_.fast_);
      if (status == Status::stalled) status = Status::converged;
      if (!settings_.verify && errors_.measure().noise<float>() <= 10 * settings_.tolerance)
        return solution(status);
    } else {
      add_start(solver_.precise_.matrix());
    }
    for (int rounds = 0; status == Status::converged; ++rounds) {
      const double violation = errors_.verify(solver_.precise_.matrix(), problem_.linear,
                                              settings_.tolerance, entries_, context_);
      // A violation that is lost in the rounding of float64 itself proves nothing.
      // The worst of many rows is off by several times the typical error.
      const double noise = 8 * errors_.measure().noise<double>();
      if (violation + noise <= 1.05 * settings_.tolerance && violation <= settings_.tolerance)
        break;
      const bool hopeless = violation <= noise || violation <= target() || rounds == 10;
      status = hopeless ? Status::stalled : descend(solver_.precise_);
    }
    return solution(status);
  }

 private:
  /// A little inside the tolerance, so that the check in float64 usually passes at once.
  double target() const { return 0.9 * settings_.tolerance; }

  bool starts_in_float32() const {
    if (!solver_.data_.allows_float32) return false;
    // One block in float64 is cheaper than one in float32 and its check.
    if (v_.size() <= kWholeLimit && solver_.fast_.matrix().cycles() > 2) return false;
    double squares = 0;
    for (Index k = 0; k < v_.size(); ++k) squares += errors_.scale(k) * errors_.scale(k);
    const double noise_of_one = kRounding<float> * widest_box_ * squares / double(v_.size());
    return noise_of_one < 0.05 && widest_box_ > 1e-15;
  }

  /// Room for the free variables and as many violators, unless SMO takes too few steps to use most
  /// of the block. Larger blocks would not fit in cache.
  Index working_set_size(Index active, Index free) const {
    const auto base = Index(4 * std::sqrt(double(v_.size())));
    const Index wanted = 2 * std::min(free, std::max<Index>(last_steps_, 256));
    const Index size = std::clamp<Index>(std::max(base, wanted), 128, 1536);
    if (active <= kWholeLimit && (active <= 2 * size || solver_.precise_.matrix().cycles() > 4))
      return active;
    return round_up(size, 32);
  }

  template <class T>
  void add_start(KernelMatrix<T>& matrix) {
    std::vector<double> change = v_.beta;
    if (!problem_.start_gradient.empty())
      map(change) -= map(problem_.gradient_at.empty() ? v_.beta : problem_.gradient_at);
    matrix.subtract(v_.row, v_.row, change, v_.gradient.data(), context_);
    double size = 0;
    for (Index k = 0; k < v_.size(); ++k) size += std::abs(change[k]) * errors_.scale(k);
    errors_.add(kRounding<T>, size, 0);
  }

  /// Iterates in one precision. "Converged" here means as far as this precision can tell.
  template <class T>
  Status descend(ActiveKernel<T>& kernel) {
    std::vector<double> beta_before(v_.size());
    for (Index k = 0; k < v_.size(); ++k) beta_before[v_.origin[k]] = v_.beta[k];
    path_ = 0;
    ActiveSet active(v_);
    const Status status = iterate(kernel, active);
    if (!active.is_complete()) active.restore(kernel.matrix(), context_);
    double net_change = 0;
    for (Index k = 0; k < v_.size(); ++k)
      net_change += std::abs(v_.beta[k] - beta_before[v_.origin[k]]) * errors_.scale(k);
    errors_.add(kRounding<T>, net_change, path_);
    return status;
  }

  template <class T>
  Status iterate(ActiveKernel<T>& kernel, ActiveSet& active) {
    const bool may_cache = least_cache_bytes(v_.size()) <= settings_.total_cache_bytes;
    const auto tell_kernel = [&] { kernel.set_rows({v_.row.data(), active.size()}, may_cache); };
    tell_kernel();
    std::vector<Index> chosen;
    StallWatch watch;
    Measures measures = errors_.measure();
    // Counts the columns applied since shrinking was last weighed. A warm start shrinks at once.
    double columns = measures.scaled_squares > 0 ? kInfinity : 0;
    for (Index outer = 1;; ++outer) {
      context_.monitor().checkpoint();
      if (outer % 8 == 0 || outer < 8 || std::isinf(widest_box_)) measures = errors_.measure();
      const Extremes extremes = v_.extremes(active.size());
      const double goal = std::max(target(), 0.5 * measures.noise<T>());
      if (std::isinf(widest_box_) && active.is_complete() && !settings_.bounded) require_bounded();
      if (extremes.violation() <= goal) {
        if (active.is_complete()) return Status::converged;
        active.restore(kernel.matrix(), context_);
        tell_kernel();
        columns = kInfinity;
        continue;
      }
      if (const auto limit = reached_limit()) return *limit;
      const Index size = working_set_size(active.size(), measures.free);
      if (watch.stalled(extremes.violation(), total_gain_, active.size() / size))
        return Status::stalled;
      progress_.report_residual(extremes.violation(), settings_.tolerance);

      if (active.size() > size && time_to_shrink(kernel, active.size(), measures.free, columns)) {
        if (shrink(active, extremes, kernel.caching() ? 0.5 : 0.15, chosen)) tell_kernel();
        columns = 0;
      }
      choose_working_set(v_, active.size(), extremes,
                         working_set_size(active.size(), measures.free), chosen);
      const bool whole = length(chosen) == active.size();
      const double enough =
          std::max(goal, (whole && active.is_complete() ? 1e-3 : 0.1) * extremes.violation());
      columns += double(take_step(kernel, active, chosen, extremes.middle(), enough));
    }
  }

  std::optional<Status> reached_limit() const {
    if (settings_.max_steps && steps_ >= *settings_.max_steps) return Status::iteration_limit;
    if (context_.monitor().out_of_time()) return Status::time_limit;
    // Far beyond any solvable problem; it ends a crawl that the watch takes for progress.
    if (!settings_.max_steps && steps_ > 5'000'000 + 5'000 * v_.size()) return Status::stalled;
    return {};
  }

  /// Bringing a row back costs it about one kernel value for each free variable, so shrinking
  /// starts to pay once keeping it has cost as much.
  template <class T>
  bool time_to_shrink(ActiveKernel<T>& kernel, Index active, Index free, double columns) const {
    if (!settings_.shrinking || std::isinf(widest_box_)) return false;
    const bool cached =
        kernel.caching() && double(free * active) * sizeof(T) < settings_.total_cache_bytes / 2;
    const double saving = cached ? 0.15 * sizeof(T) / kernel.matrix().cycles() : 1;
    return columns * saving > double(free + 200);
  }

  bool shrink(ActiveSet& active, const Extremes& extremes, double least_share,
              std::vector<Index>& chosen) {
    std::vector<char> drop(active.size());
    Index count = 0;
    for (Index k = 0; k < active.size(); ++k)
      count += drop[k] = char(v_.is_settled(k, extremes, 0));
    if (double(count) < least_share * double(active.size())) return false;
    active.shrink(drop, chosen);
    return true;
  }

  /// Solves on the working set and updates the active gradients. Returns how many variables moved.
  template <class T>
  Index take_step(ActiveKernel<T>& kernel, ActiveSet& active, const std::vector<Index>& chosen,
                  double middle, double enough) {
    const Index size = length(chosen);
    for (auto* values : {&sub_.beta, &sub_.gradient, &sub_.lower, &sub_.upper})
      values->resize(size);
    for (Index c = 0; c < size; ++c) {
      sub_.beta[c] = v_.beta[chosen[c]];
      sub_.gradient[c] = v_.gradient[chosen[c]] - middle;  // Small, so float32 resolves it.
      sub_.lower[c] = v_.lower[chosen[c]];
      sub_.upper[c] = v_.upper[chosen[c]];
    }
    const std::int64_t allowed = settings_.max_steps.value_or(INT64_MAX) - steps_;
    steps_ += last_steps_ =
        solve_subproblem(kernel.block(chosen, context_), sub_, enough, allowed, context_.monitor());

    std::vector<double> weights(size);
    Index moved = 0;
    for (Index c = 0; c < size; ++c) {
      const Index k = chosen[c];
      // A variable a rounding error off its bound would pass for free, and so set the bias.
      const double dust = 1e-14 * std::max(std::abs(v_.beta[k]), std::abs(sub_.beta[c]));
      for (const double bound : {v_.lower[k], v_.upper[k]}) {
        if (std::abs(sub_.beta[c] - bound) <= dust) sub_.beta[c] = bound;
      }
      const double change = sub_.beta[c] - v_.beta[k];
      if (change == 0) continue;
      ++moved;
      active.note_change(k);
      v_.beta[k] = sub_.beta[c];
      weights[c] = -change;
      path_ += std::abs(change) * errors_.scale(k);
      total_gain_ += change * (v_.gradient[k] - middle + sub_.gradient[c]) / 2;
    }
    kernel.update(chosen, weights, v_.gradient.data(), context_);
    entries_ += double(moved * active.size());
    return moved;
  }

  /// Beta picks a point in each class's convex hull, and they lie 2 |w| / sum|beta| apart. Once
  /// that is lost in rounding, the hulls meet.
  void require_bounded() const {
    double norm = 0, sum = 0, scaled_sum = 0;
    for (Index k = 0; k < v_.size(); ++k) {
      norm += v_.beta[k] * (problem_.linear[v_.origin[k]] - v_.gradient[k]);
      sum += std::abs(v_.beta[k]);
      scaled_sum += std::abs(v_.beta[k]) * errors_.scale(k);
    }
    if (sum > 0 && norm <= 100 * kEpsilon * scaled_sum * scaled_sum) {
      throw NotSeparableError(
          "C is infinite, but this kernel does not separate the classes: their convex hulls meet "
          "in feature space, to within rounding. Use a finite C; or, if the features are unscaled "
          "or gamma is tiny, correct that.");
    }
  }

  DualSolution solution(Status status) const {
    DualSolution out;
    out.beta.resize(v_.size());
    out.gradient.resize(v_.size());
    Index free = 0;
    for (Index k = 0; k < v_.size(); ++k) {
      out.beta[v_.origin[k]] = v_.beta[k];
      out.gradient[v_.origin[k]] = v_.gradient[k];
      if (v_.is_free(k)) ++free, out.bias += v_.gradient[k];
    }
    const Extremes extremes = v_.extremes(v_.size());
    out.bias = free > 0 ? out.bias / double(free) : extremes.middle();
    out.violation = std::max(0.0, extremes.violation());
    out.error = errors_.largest();
    out.status = status;
    out.steps = steps_;
    out.cache = solver_.counts_;
    return out;
  }

  SmoSolver& solver_;
  const DualProblem& problem_;
  const SmoSettings& settings_;
  Context& context_;
  ProgressShare progress_;
  Variables v_;
  GradientErrors errors_;
  Subproblem sub_;
  double widest_box_ = 0;
  double path_ = 0;
  double entries_ = 0;  // Kernel values applied so far.
  double total_gain_ = 0;
  std::int64_t steps_ = 0;
  Index last_steps_ = 0;  // On the last working set.
};

DualSolution SmoSolver::solve(const DualProblem& problem, const SmoSettings& settings,
                              Context& context, double progress_share) {
  counts_ = {};
  return Run(*this, problem, settings, context, progress_share).solve();
}

}  // namespace ldfcore
