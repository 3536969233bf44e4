// The search runs pair of classes by pair of classes. Within one, every fold walks up through C
// from its last solution, and where kernel values are dear they are computed once for all folds and
// values of C, from dot products that are computed once for all kernels.
#include "ldfcore/tuning.h"

#include <algorithm>
#include <deque>
#include <map>
#include <numeric>

#include "core/multiclass.h"
#include "svm/calibration.h"
#include "svm/pair_solution.h"
#include "svm/pair_trainer.h"
#include "svm/shared_kernel.h"

namespace ldfcore {
namespace {

std::vector<Kernel> expand_kernels(const TuningOptions& options, const TrainingSet& set,
                                   Context& context) {
  std::vector<Kernel> kernels;
  for (Kernel kernel : options.kernels.empty() ? std::vector{options.kernel} : options.kernels) {
    check_kernel(kernel);
    require(has_formula(kernel),
            "the search takes only linear, polynomial, Gaussian and sigmoid kernels");
    const bool grid = !kernel.gamma && uses_gamma(kernel);
    kernel.gamma = grid ? scale_gamma(set.x, set.targets, context) / 16 : kernel.gamma.value_or(0);
    const int count = kernel.type == KernelType::gaussian ? 6 : 4;
    for (int k = 0; k < (grid ? count : 1); ++k, *kernel.gamma *= 4) kernels.push_back(kernel);
  }
  return kernels;
}

std::vector<RowId> checked_rows(const std::vector<Index>& rows, Index count) {
  require(!rows.empty(), "a fold has no training rows or no test rows");
  for (const Index row : rows)
    require(row >= 0 && row < count, "a fold has the row ", row, ", but X has ", count, " rows");
  return {rows.begin(), rows.end()};
}

class Search {
 public:
  Search(const MatrixView& x, const std::vector<int>& labels, const TuningOptions& options)
      : labels_(labels),
        options_(options),
        context_(options),
        all_(x, labels, options, context_),
        folds_(options.folds.empty() ? stratified_folds(labels) : options.folds),
        cs_(options.cs.empty() ? std::vector<double>{0.25, 1, 4, 16, 64, 256} : options.cs),
        rising_(cs_.size()) {
    for (const double c : cs_) require(c > 0, "C is ", c, "; it must be positive");
    std::iota(rising_.begin(), rising_.end(), 0);
    std::stable_sort(rising_.begin(), rising_.end(),
                     [&](Index a, Index b) { return cs_[a] < cs_[b]; });
    for (const Kernel& kernel : expand_kernels(options, all_, context_)) {
      const bool alike = !kernels_.empty() && kernels_.back().kernel.type == kernel.type;
      kernels_.emplace_back(all_.x, kernel, all_.targets.rows, context_,
                            alike ? &kernels_.back() : nullptr);
    }
    for (const double c : cs_) {
      for (const KernelData& data : kernels_)
        result_.candidates.push_back({data.kernel, c, {}, {}, {}});
    }
  }

  Tuning run() {
    // A few folds at a time, which bounds the solutions that wait to be scored.
    constexpr Index kFoldsAtOnce = 10;
    for (Index first = 0; first < length(folds_); first += kFoldsAtOnce) {
      batch_.clear();
      for (Index f = first; f < std::min(first + kFoldsAtOnce, length(folds_)); ++f)
        add_to_batch(folds_[f]);
      solve_batch();
      for (Index f = 0; f < length(batch_); ++f) score_fold(batch_[f], first + f);
    }
    for (Index k = 0; k < length(result_.candidates); ++k) {
      Candidate& candidate = result_.candidates[k];
      candidate.mean_score = map(candidate.scores).mean();
      const double best = result_.candidates[result_.best].mean_score;
      if (candidate.mean_score > best || (std::isnan(best) && !std::isnan(candidate.mean_score)))
        result_.best = k;
    }
    result_.best_options = options_;  // NOLINT(cppcoreguidelines-slicing)
    result_.best_options.c = result_.candidates[result_.best].c;
    result_.best_options.kernel = result_.candidates[result_.best].kernel;
    result_.seconds = context_.monitor().seconds();
    return std::move(result_);
  }

 private:
  struct FoldWork {
    TrainingSet set;
    std::vector<std::vector<PairSolution>> solutions;  // By candidate and pair.
  };

  Index candidate_at(Index c, Index kernel) const { return c * length(kernels_) + kernel; }

  void add_to_batch(const Fold& fold) {
    SvmOptions own = options_;  // NOLINT(cppcoreguidelines-slicing)
    own.sample_weight.assign(labels_.size(), 0);
    for (const RowId row : checked_rows(fold.train, all_.x.rows()))
      own.sample_weight[row] += all_.targets.sample_weight[row];
    TrainingSet set(all_.x.view(), labels_, own, context_);
    const std::vector<PairSolution> pairs(class_pairs(set.class_count()).size());
    batch_.push_back({std::move(set), {result_.candidates.size(), pairs}});
  }

  void solve_batch() {
    const auto pairs = class_pairs(all_.class_count());
    std::vector<std::vector<RowId>> by_class(all_.class_count());
    for (const RowId row : all_.targets.rows) by_class[all_.targets.class_of[row]].push_back(row);
    const SmoSettings settings = smo_settings(options_);
    const auto size_of = [&](Index p) {
      return length(by_class[pairs[p].first]) + length(by_class[pairs[p].second]);
    };
    const auto shares = [&](Index p) {
      return entry_cycles(kernels_[0].rows->format, 8) > 4 &&
             SharedKernel::bytes(size_of(p)) <= settings.total_cache_bytes;
    };
    std::vector<double> cycles;
    int workers = context_.workers();
    for (Index p = 0; p < length(pairs); ++p) {
      cycles.push_back(pair_cycles(kernels_[0], size_of(p)) *
                       double(result_.candidates.size() * batch_.size()));
      workers = shares(p) ? int(std::min<double>(workers, settings.total_cache_bytes /
                                                              SharedKernel::bytes(size_of(p))))
                          : solvers_at_once(settings, size_of(p), workers);
    }

    const auto solve = [&](Index p, int, double pair_share) {
      const Index kernels = length(kernels_), folds = length(batch_);
      const double share = 0.9 * pair_share / double(kernels * length(folds_));
      const double each = cycles[p] / double(kernels * folds);
      const std::pair labels(all_.targets.classes[pairs[p].first],
                             all_.targets.classes[pairs[p].second]);
      if (!shares(p)) {
        solve_each(
            std::vector(kernels * folds, each), context_,
            [&](Index k, int, double) {
              // Large gammas take longest, so they go first.
              const Index kernel = kernels - 1 - k / folds;
              walk_up_c(batch_[k % folds], kernel, labels, nullptr,
                        settings.total_cache_bytes / workers, share);
            },
            workers);
        return;
      }
      std::vector<RowId> rows = by_class[pairs[p].first];
      rows.insert(rows.end(), by_class[pairs[p].second].begin(), by_class[pairs[p].second].end());
      SharedKernel shared(std::move(rows));
      for (Index kernel = 0; kernel < kernels; ++kernel) {
        shared.compute(kernels_[kernel], context_);
        solve_each(std::vector(folds, each), context_, [&](Index f, int, double) {
          walk_up_c(batch_[f], kernel, labels, &shared, 0, share);
        });
      }
    };
    solve_each(cycles, context_, solve, workers);
  }

  void walk_up_c(FoldWork& fold, Index kernel, std::pair<int, int> labels,
                 const SharedKernel* shared, double cache_bytes, double share) {
    const std::vector<int>& classes = fold.set.targets.classes;
    const int a = int(std::find(classes.begin(), classes.end(), labels.first) - classes.begin());
    const int b = int(std::find(classes.begin(), classes.end(), labels.second) - classes.begin());
    if (std::max(a, b) == length(classes)) return;  // The fold lacks one of the two.
    const KernelData& data = shared != nullptr ? shared->data() : kernels_[kernel];
    SmoSolver solver(data, cache_bytes);
    SmoSettings settings = smo_settings(options_);
    settings.verify = false;  // These models are only scored.
    DualSolution solution;
    for (Index step = 0; step < length(cs_); ++step) {
      const double started = context_.monitor().seconds(), c = cs_[rising_[step]];
      DualProblem problem = fold.set.pair_problem(a, b, c);
      if (step > 0) start_from_smaller_box(solution, c / cs_[rising_[step - 1]], problem);
      const std::vector<RowId> rows = problem.rows;
      if (shared != nullptr) problem.rows = shared->positions_of(rows);
      solution = solve_pair(solver, data, problem, settings, context_, share / double(cs_.size()));
      const Index pair = pair_of(length(classes), a, b - 1);
      std::optional<std::array<double, 2>> sigmoid;
      if (options_.probability) {
        sigmoid = calibrate_pair(solver, problem, solution, fold.set, rows, settings,
                                 options_.seed + std::uint64_t(pair), context_, 0);
      }
      problem.rows = rows;
      PairSolution& kept = fold.solutions[candidate_at(rising_[step], kernel)][pair];
      kept = {problem, solution};
      kept.sigmoid = sigmoid;
      kept.seconds = context_.monitor().seconds() - started;
    }
  }

  void score_fold(const FoldWork& fold, Index number) {
    const std::vector<RowId> rows = checked_rows(folds_[number].test, all_.x.rows());
    const Samples test = all_.x.gather(rows, context_);
    const auto score_candidate = [&](Index k, int) {
      Candidate& candidate = result_.candidates[k];
      const double started = context_.monitor().seconds();
      const RowFormat& format = kernels_[k % length(kernels_)].rows->format;
      const SvmModel model(assemble_model(fold.set, candidate.kernel, format, candidate.c,
                                          fold.solutions[k], context_));
      candidate.scores.push_back(options_.score ? options_.score(model, number)
                                                : accuracy(model, test, rows));
      candidate.score_seconds.push_back(context_.monitor().seconds() - started);
      context_.monitor().advance(0.1 / double(result_.candidates.size() * folds_.size()));
    };
    context_.parallel_for(length(result_.candidates), 1e9, score_candidate,
                          options_.score ? 1 : Context::kMaxThreads);
    for (Index k = 0; k < length(result_.candidates); ++k) {
      double& seconds = result_.candidates[k].fit_seconds.emplace_back();
      for (const PairSolution& pair : fold.solutions[k])
        add_outcome(result_, pair.status, pair.steps), seconds += pair.seconds;
    }
  }

  double accuracy(const SvmModel& model, const Samples& test, const std::vector<RowId>& rows) {
    const auto keep_going = [&](const Progress&) { return context_.monitor().checkpoint(), true; };
    const std::vector<int> predicted = model.predict(test.view(), {context_.workers(), keep_going});
    double right = 0, total = 0;
    for (Index k = 0; k < length(rows); ++k) {
      total += all_.targets.sample_weight[rows[k]];
      right += predicted[k] == labels_[rows[k]] ? all_.targets.sample_weight[rows[k]] : 0;
    }
    return right / total;
  }

  const std::vector<int>& labels_;
  const TuningOptions& options_;
  Context context_;
  TrainingSet all_;
  std::vector<Fold> folds_;
  std::vector<double> cs_;
  std::vector<Index> rising_;  // The order of cs_.
  std::deque<KernelData> kernels_;
  std::deque<FoldWork> batch_;
  Tuning result_;
};

}  // namespace

std::vector<Fold> stratified_folds(const std::vector<int>& labels, int count) {
  require(count >= 2 && count <= length(labels), "cannot make ", count, " folds of ", labels.size(),
          " rows");
  std::vector<RowId> order = all_rows(length(labels));
  std::stable_sort(order.begin(), order.end(),
                   [&](RowId a, RowId b) { return labels[a] < labels[b]; });
  std::vector<Fold> folds(count);
  for (Index k = 0; k < length(order); ++k) {
    for (Index f = 0; f < count; ++f)
      (k % count == f ? folds[f].test : folds[f].train).push_back(order[k]);
  }
  return folds;
}

Tuning search_svm(const MatrixView& x, const std::vector<int>& labels,
                  const TuningOptions& options) {
  check_svm_options(options);
  return Search(x, labels, options).run();
}

Fit<SvmModel, Tuning> tune_svm(const MatrixView& x, const std::vector<int>& labels,
                               const TuningOptions& options) {
  Tuning tuning = search_svm(x, labels, options);
  SvmOptions last = tuning.best_options;
  // The search has taken the progress to its end, and part of the time.
  if (last.progress)
    last.progress = [&](const Progress& p) {
      return options.progress({1, tuning.seconds + p.seconds});
    };
  if (last.time_limit)
    last.time_limit = std::max(*last.time_limit - tuning.seconds, *last.time_limit / 10);
  auto [model, summary] = fit_svm(x, labels, last);
  add_outcome(tuning, summary.status, summary.iterations);
  tuning.seconds += summary.seconds;
  return {std::move(model), std::move(tuning)};
}

}  // namespace ldfcore
