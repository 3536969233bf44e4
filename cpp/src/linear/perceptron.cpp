#include "ldfcore/perceptron.h"

#include <algorithm>

#include "core/random.h"
#include "linear/halfspaces.h"
#include "linear/perceptron_weights.h"

namespace ldfcore {
namespace {

class Trainer {
 public:
  Trainer(const Design& x, const Targets& targets, const PerceptronState& state,
          const PerceptronOptions& options, Context& context)
      : x_(x),
        targets_(targets),
        options_(options),
        context_(context),
        planes_(hyperplane_count(length(state.classes))),
        weights_(x, planes_, state.weights),
        rows_seen_(state.rows_seen),
        order_(targets.rows),
        random_(options.seed + std::uint64_t(state.rows_seen)) {
    for (const int label : targets.classes) {
      const auto found = std::find(state.classes.begin(), state.classes.end(), label);
      require(found != state.classes.end(), "y has a class that was not named when training began");
      class_numbers_.push_back(found - state.classes.begin());
    }
    if (options.average) timed_.emplace(x, planes_, state.timed_corrections), averaged_ = weights_;
  }

  /// Returns the corrections made.
  double pass() {
    const bool batch = options_.rule == PerceptronRule::batch;
    if (options_.shuffle && !batch) shuffle(order_, random_);
    if (batch) frozen_ = weights_;
    double corrections = 0;
    for_each_score(batch ? *frozen_ : weights_, order_, [&](RowId id, const DoubleRow& row, double* scores) {
      // A heavy row acts as its copies would, one after another, in at most 64 parts.
      const double weight = targets_.weight(id), part = batch ? weight : std::max(1.0, weight / 64);
      for (double done = 0; done < weight; done += part) {
        if (done > 0) weights_.score({&row, 1}, scores);
        const double made = correct(id, row, scores, std::min(part, weight - done), rows_seen_ + done);
        corrections += made;
        if (made == 0) break;
      }
      if (!batch) rows_seen_ += weight;
    });
    if (batch) rows_seen_ += 1;
    if (timed_) {
      // Further clean passes would only pull the average towards the weights, so many count at
      // once.
      if (corrections == 0 && !options_.resume) rows_seen_ *= 2;
      averaged_->assign(weights_, -1 / rows_seen_, *timed_);
    }
    return corrections;
  }

  const PerceptronWeights& candidate() const { return timed_ ? *averaged_ : weights_; }

  /// The weight of the errors, and the criterion, of the candidate.
  Vector evaluate() const {
    const double cycles = x_.row_cycles() * (1 + double(planes_) / 4) + 20;
    return sum_in_parts(
        length(targets_.rows), cycles, 2, context_, [&](Index begin, Index end, double* sums) {
          for_each_score(candidate(), Span(targets_.rows).part(begin, end - begin),
                         [&](RowId id, const DoubleRow&, const double* scores) {
                           for_each_lead(id, scores, [&](double lead, Index, Index) {
                             const double weight = targets_.weight(id);
                             sums[0] += weight * double(lead <= options_.margin);
                             sums[1] +=
                                 weight * std::max(options_.margin - lead, 0.0);  // NaN stays NaN.
                           });
                         });
        });
  }

  void save(PerceptronState& state) const {
    state.weights = weights_.to_matrix();
    if (timed_) state.timed_corrections = timed_->to_matrix();
    state.rows_seen = rows_seen_;
  }

 private:
  template <class Use>
  void for_each_score(const PerceptronWeights& weights, Span<RowId> ids, const Use& use) const {
    BlockReader reader(x_.input());
    std::vector<double> scores(round_up(planes_, 8));
    const Index block = BlockReader::block_size(x_.input());
    for (Index first = 0; first < ids.size; first += block) {
      if (first / block % 16 == 15) context_.monitor().checkpoint();
      const Span<DoubleRow> rows = reader.read(ids.part(first, block));
      for (Index i = 0; i < rows.size; ++i) {
        weights.score(rows.part(i, rows.size), scores.data());
        use(ids[first + i], rows[i], scores.data());
      }
    }
  }

  /// Calls use(lead, hyperplane to raise, hyperplane to lower) for each comparison that the row
  /// must win. A hyperplane of -1 is none.
  template <class Use>
  void for_each_lead(RowId id, const double* scores, const Use& use) const {
    const Index own = class_numbers_[targets_.class_of[id]];
    if (planes_ == 1) return use(double(2 * own - 1) * scores[0], own - 1, -own);
    if (options_.multiclass == Multiclass::one_vs_rest) {
      for (Index h = 0; h < planes_; ++h) h == own ? use(scores[h], h, -1) : use(-scores[h], -1, h);
      return;
    }
    Index rival = own == 0 ? 1 : 0;
    for (Index h = rival + 1; h < planes_; ++h)
      rival = h != own && scores[h] > scores[rival] ? h : rival;
    use(scores[own] - scores[rival], own, rival);
  }

  /// Returns the corrections made.
  double correct(RowId id, const DoubleRow& row, const double* scores, double copies, double time) {
    double made = 0;
    for_each_lead(id, scores, [&](double lead, Index raised, Index lowered) {
      if (lead > options_.margin) return;
      made += copies;
      for (const auto& [plane, step] : {std::pair(raised, copies), std::pair(lowered, -copies)}) {
        if (plane >= 0) weights_.add(row, plane, options_.rate * step);
        if (plane >= 0 && timed_) timed_->add(row, plane, options_.rate * step * time);
      }
    });
    return made;
  }

  const Design& x_;
  const Targets& targets_;
  const PerceptronOptions& options_;
  Context& context_;
  Index planes_;
  std::vector<Index> class_numbers_;  // Of the targets' classes among the model's.
  PerceptronWeights weights_;
  std::optional<PerceptronWeights> timed_, averaged_, frozen_;
  double rows_seen_;
  std::vector<RowId> order_;
  Random random_;
};

}  // namespace

Fit<LinearModel, PerceptronSummary> fit_perceptron(const MatrixView& x,
                                                   const std::vector<int>& labels,
                                                   const PerceptronOptions& options) {
  require_non_negative("margin", options.margin);
  require_positive("rate", options.rate);
  const Input input(x);
  Context context(options);
  const Targets targets = make_targets(x.rows(), labels, options.sample_weight,
                                       options.class_weight, options.resume ? 1 : 2);
  input.require_finite(context);

  PerceptronSummary summary;
  PerceptronState& state = summary.state;
  state = options.resume.value_or(PerceptronState{targets.classes, {}, {}, {}});
  check_model_classes(state.classes);
  require_non_negative("rows_seen", state.rows_seen);
  require(state.centre.empty() || length(state.centre) == x.cols(),
          "the state to resume from has another width than X");
  Design design = state.rows_seen > 0 ? Design(input, state.centre)
                                      : Design(input, targets.rows, Design::Centring::offsets);
  state.centre = design.centre();
  if (options.shuffle && options.rule == PerceptronRule::single) design.prefer_rows(context);

  Trainer trainer(design, targets, state, options, context);
  const std::int64_t passes = options.max_iterations.value_or(1000);
  Budget budget(passes, context.monitor());
  ProgressShare progress(context.monitor(), 1);
  PerceptronWeights best = trainer.candidate();
  summary.errors = kInfinity;
  while (summary.errors > 0 && budget.take()) {
    summary.mistakes += trainer.pass();
    const Vector measured = trainer.evaluate();
    require(measured.allFinite(),
            "the perceptron's scores overflow; scale the data or the rate down");
    summary.history.push_back(measured[1]);
    if (measured[0] < summary.errors || options.resume)
      best = trainer.candidate(), summary.errors = measured[0];
    progress.report(double(budget.used()) / double(passes));
  }
  trainer.save(state);

  const Matrix weights = best.to_matrix();
  std::vector<Vector> solutions;
  for (Index h = 0; h < weights.rows; ++h) solutions.emplace_back(row_of(weights, h));
  LinearModel model = to_model(state.classes, solutions, design, nullptr, context);
  summary.status = summary.errors == 0 ? Status::converged : budget.failure();
  // Scores on raw rows round differently from those on centred ones, so the verdict uses the model.
  if (summary.errors == 0) {
    const std::vector<int> predicted = model.predict(x, options);
    const auto is_right = [&](RowId row) { return predicted[row] == labels[row]; };
    if (std::all_of(targets.rows.begin(), targets.rows.end(), is_right)) summary.separable = true;
    if (!summary.separable) summary.status = Status::stalled;
  }
  summary.iterations = budget.used();
  summary.seconds = context.monitor().seconds();
  return {std::move(model), std::move(summary)};
}

}  // namespace ldfcore
