#include "ldfcore/perceptron.h"

#include <algorithm>

#include "core/random.h"
#include "linear/halfspaces.h"
#include "linear/perceptron_weights.h"

namespace ldfcore {
namespace {

struct Example {
  RowId row;
  int own;  // Its class among the model's.
  double weight;
};

class PerceptronTrainer {
 public:
  PerceptronTrainer(const Design& x, const Targets& targets, const PerceptronState& state,
                    const PerceptronOptions& options, Context& context)
      : x_(x),
        options_(options),
        context_(context),
        planes_(hyperplane_count(length(state.classes))),
        weights_(x, planes_, state.weights),
        rows_seen_(state.rows_seen),
        random_(options.seed + std::uint64_t(state.rows_seen)) {
    std::vector<int> numbers;
    for (const int label : targets.classes) {
      const auto found = std::find(state.classes.begin(), state.classes.end(), label);
      require(found != state.classes.end(), "y has a class that was not named when training began");
      numbers.push_back(int(found - state.classes.begin()));
    }
    examples_.reserve(targets.rows.size());
    for (const RowId row : targets.rows)
      examples_.push_back({row, numbers[targets.class_of[row]], targets.weight(row)});
    order_ = next_order_ = examples_;
    if (options.average) timed_.emplace(x, planes_, state.timed_corrections);
  }

  double pass_cycles() const {
    return double(examples_.size()) * (x_.row_cycles() * (1 + double(planes_) / 4) + 20);
  }

  /// Draws the order of the next pass. It may run beside pass().
  void prepare_pass() {
    if (options_.shuffle && options_.rule == PerceptronRule::single) shuffle(next_order_, random_);
  }
  void begin_pass() { order_.swap(next_order_); }

  /// Returns the corrections made.
  double pass() {
    const bool batch = options_.rule == PerceptronRule::batch;
    const std::optional<PerceptronWeights> frozen = batch ? std::optional(weights_) : std::nullopt;
    const PerceptronWeights& scorer = batch ? *frozen : weights_;
    const Index stride = weights_.score_stride();
    std::vector<double> scores(run_ * stride);
    double corrections = 0, time = rows_seen_;
    for_each_block(order_, [&](Span<Example> examples, Span<DoubleRow> rows) {
      for (Index i = 0; i < rows.size;) {
        // A run of rows is scored at once. The scores hold up to the first correction.
        const Index first = i, end = std::min(rows.size, i + run_);
        scorer.score(rows.part(i, rows.size), end - i, scores.data());
        double made = 0;
        for (; i < end && (batch || made == 0); ++i) {
          double* own_scores = &scores[(i - first) * stride];
          if (errs(examples[i].own, own_scores))
            corrections += made = correct_copies(examples[i], rows[i], own_scores, time);
          time += batch ? 0 : examples[i].weight;
        }
      }
    });
    // This length balances the scores that corrections waste against the cost of each run.
    const double waste =
        corrections / double(order_.size()) * pass_cycles() / double(order_.size());
    run_ = Index(std::clamp(std::sqrt(100 / (waste + 1e-9)), 1.0, 32.0));
    rows_seen_ = time + (batch ? 1 : 0);
    // Further clean passes would only pull the average towards the weights, so many count at once.
    if (timed_ && corrections == 0 && !options_.resume) rows_seen_ *= 2;
    return corrections;
  }

  /// The weights that the model would have now.
  void get_candidate(std::optional<PerceptronWeights>& out) const {
    out = weights_;
    if (timed_ && rows_seen_ > 0) out->add(*timed_, -1 / rows_seen_);
  }

  /// The weight of the errors, and the criterion. It may run beside pass().
  std::pair<double, double> evaluate(const PerceptronWeights& weights) const {
    double errors = 0, criterion = 0;
    std::vector<double> scores(BlockReader::block_size(x_.input()) * weights.score_stride());
    for_each_block(examples_, [&](Span<Example> examples, Span<DoubleRow> rows) {
      weights.score(rows, rows.size, scores.data());
      for (Index i = 0; i < rows.size; ++i) {
        for_each_lead(examples[i].own, &scores[i * weights.score_stride()],
                      [&](double lead, Index, Index) {
                        const double wrong = examples[i].weight * double(lead <= options_.margin);
                        errors += wrong;
                        criterion += wrong * (options_.margin - lead);  // NaN stays NaN.
                      });
      }
    });
    return {errors, criterion};
  }

  void save(PerceptronState& state) const {
    state.weights = weights_.to_matrix();
    if (timed_) state.timed_corrections = timed_->to_matrix();
    state.rows_seen = rows_seen_;
  }

 private:
  template <class Use>
  void for_each_block(Span<Example> all, const Use& use) const {
    BlockReader reader(x_.input());
    const Index block = BlockReader::block_size(x_.input());
    std::vector<RowId> ids(block);
    for (Index first = 0; first < all.size; first += block) {
      if (first / block % 16 == 15) context_.monitor().checkpoint();
      const Span<Example> examples = all.part(first, block);
      for (Index i = 0; i < examples.size; ++i) ids[i] = examples[i].row;
      use(examples, reader.read({ids.data(), examples.size}));
    }
  }

  /// Calls use(lead, hyperplane to raise, hyperplane to lower) for each comparison that a row of
  /// class `own` must win. A hyperplane of -1 is none.
  template <class Use>
  void for_each_lead(Index own, const double* scores, const Use& use) const {
    if (planes_ == 1) return use(double(2 * own - 1) * scores[0], own - 1, -own);
    if (options_.multiclass == Multiclass::one_vs_rest) {
      for (Index h = 0; h < planes_; ++h) {
        const auto is_own = Index(h == own);
        use(double(2 * is_own - 1) * scores[h], is_own * (h + 1) - 1, h - is_own * (h + 1));
      }
      return;
    }
    Index rival = own == 0 ? 1 : 0;
    for (Index h = rival + 1; h < planes_; ++h)
      rival = h != own && scores[h] > scores[rival] ? h : rival;
    use(scores[own] - scores[rival], own, rival);
  }

  bool errs(Index own, const double* scores) const {
    bool any = false;
    for_each_lead(own, scores,
                  [&](double lead, Index, Index) { any |= !(lead > options_.margin); });
    return any;
  }

  /// A heavy row acts as its copies would, one after another, in at most 64 parts.
  double correct_copies(const Example& example, const DoubleRow& row, double* scores, double time) {
    const bool batch = options_.rule == PerceptronRule::batch;
    const double weight = example.weight, part = batch ? weight : std::max(1.0, weight / 64);
    double corrections = 0, done = 0, made = 1;
    while (done < weight && made > 0) {
      if (done > 0) weights_.score({&row, 1}, 1, scores);
      corrections += made =
          correct(example.own, row, scores, std::min(part, weight - done), time + done);
      done += part;
    }
    return corrections;
  }

  /// Returns the corrections made.
  double correct(Index own, const DoubleRow& row, const double* scores, double copies,
                 double time) {
    double made = 0;
    for_each_lead(own, scores, [&](double lead, Index raised, Index lowered) {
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
  const PerceptronOptions& options_;
  Context& context_;
  Index planes_;
  PerceptronWeights weights_;
  std::optional<PerceptronWeights> timed_;
  double rows_seen_;
  Index run_ = 1;
  std::vector<Example> examples_, order_, next_order_;
  Random random_;
};

using Result = Fit<LinearModel, PerceptronSummary>;

Result train(const Input& input, const std::vector<int>& labels, const Targets& targets,
             const PerceptronOptions& options, Context& context) {
  const MatrixView& x = input.view();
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
  const std::int64_t passes = options.max_iterations.value_or(1000);
  if (passes > 3) design.prefer_rows(context);

  PerceptronTrainer trainer(design, targets, state, options, context);
  Budget budget(passes, context.monitor());
  ProgressShare progress(context.monitor(), 1);
  std::optional<PerceptronWeights> best, last;
  trainer.get_candidate(best);
  summary.errors = kInfinity;
  const auto judge_last = [&] {
    const auto [errors, criterion] = trainer.evaluate(*last);
    require(std::isfinite(criterion),
            "the perceptron's scores overflow; scale the data or the rate down");
    summary.history.push_back(criterion);
    if (errors < summary.errors || options.resume) best.swap(last), summary.errors = errors;
  };
  // A pass cannot be shared, so another thread judges the one before and shuffles the one after.
  trainer.prepare_pass();
  while (summary.errors > 0 && budget.take()) {
    trainer.begin_pass();
    context.parallel_for(2, 2 * trainer.pass_cycles(), [&](Index task, int) {
      if (task == 0) summary.mistakes += trainer.pass();
      if (task == 1 && budget.used() > 1) judge_last();
      if (task == 1 && budget.used() < passes) trainer.prepare_pass();
    });
    trainer.get_candidate(last);
    progress.report(double(budget.used()) / double(passes));
  }
  if (summary.errors > 0 && last) judge_last();
  trainer.save(state);

  const Matrix weights = best->to_matrix();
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
  summary.iterations = length(summary.history);
  summary.seconds = context.monitor().seconds();
  return {std::move(model), std::move(summary)};
}

/// Each pass copies the weights. That would dwarf the pass itself where most columns are empty, as
/// they are in hashed text, so training runs without those.
Result train_on_used_columns(const Input& x, const std::vector<int>& labels, const Targets& targets,
                             const PerceptronOptions& options, Context& context) {
  Samples narrow = x.gather(all_rows(x.rows()), context);
  std::vector<Index> used, number(x.cols());
  for (const Index column : narrow.columns) number[column] = 1;
  for (Index j = 0; j < x.cols(); ++j) {
    if (number[j] != 0 || j == 0) number[j] = length(used), used.push_back(j);
  }
  for (std::int64_t& column : narrow.columns) column = number[column];
  narrow.cols = length(used);
  auto [model, summary] = train(Input(narrow.view()), labels, targets, options, context);

  // Any bias stays last.
  const auto widen = [&](Matrix& m) {
    Matrix wide(m.rows, m.rows == 0 ? 0 : m.cols + x.cols() - narrow.cols);
    for (Index h = 0; h < m.rows; ++h) {
      for (Index j = 0; j < m.cols; ++j) wide(h, j < narrow.cols ? used[j] : x.cols()) = m(h, j);
    }
    m = std::move(wide);
  };
  LinearParameters parameters = model.parameters();
  PerceptronState& state = summary.state;
  Matrix centre = to_matrix(RowMajor(Eigen::Map<const RowMajor>(
      state.centre.data(), state.centre.empty() ? 0 : 1, length(state.centre))));
  for (Matrix* m : {&parameters.weights, &state.weights, &state.timed_corrections, &centre})
    widen(*m);
  state.centre = std::move(centre.values);
  return {LinearModel(std::move(parameters)), std::move(summary)};
}

}  // namespace

Result fit_perceptron(const MatrixView& x, const std::vector<int>& labels,
                      const PerceptronOptions& options) {
  require_non_negative("margin", options.margin);
  require_positive("rate", options.rate);
  const Input input(x);
  Context context(options);
  const Targets targets = make_targets(x.rows(), labels, options.sample_weight,
                                       options.class_weight, options.resume ? 1 : 2);
  input.require_finite(context);
  const bool mostly_empty =
      input.is_sparse() && double(x.rows()) * input.row_size() < 4 * double(x.cols());
  return (mostly_empty && !options.resume ? train_on_used_columns : train)(input, labels, targets,
                                                                           options, context);
}

}  // namespace ldfcore
