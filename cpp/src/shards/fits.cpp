// The fits that need only sums over rows. fit_nystroem() is the case of one shard, held here.
#include "core/cholesky.h"
#include "core/design.h"
#include "ldfcore/shards.h"
#include "linear/linear_svm.h"
#include "shards/shard.h"
#include "shards/sharded_newton.h"
#include "svm/kernel_map.h"

namespace ldfcore {
namespace {

Ask through_bytes(const AskShards& ask) {
  return [&ask](const Question& question) { return decode_answer(ask(encode(question))); };
}

/// Fills in the classes and their weights, and returns the survey that they came from.
Answer survey(const Ask& ask, const ClassWeight& class_weight, ShardedProblem& problem) {
  Question& question = problem.question;
  question.topic = Topic::survey;
  question.factors = class_weight.factors;
  Answer answer = ask(question);
  std::vector<double> totals;
  for (const auto& [label, total] : answer.class_totals)
    problem.classes.push_back(label), totals.push_back(total);
  check_class_count(length(totals), answer.rows, 2);
  const std::vector<double> factors = class_factors(problem.classes, totals, class_weight);
  for (Index c = 0; c < length(totals); ++c) question.factors[problem.classes[c]] = factors[c];
  problem.rows = answer.rows;
  return answer;
}

/// The means of the columns that lie far from zero for their spread, or nothing if none does.
/// Removing only those leaves sparse shards sparse.
std::vector<double> column_offsets(const Answer& survey) {
  const auto means = map(survey.means).array();
  const Vector offsets =
      (means.square() * total_weight(survey) > 16 * map(survey.squares).array()).select(means, 0);
  return offsets.isZero(0) ? std::vector<double>() : to_std(offsets);
}

Samples to_samples(const std::map<std::uint64_t, Landmark>& landmarks, Index cols) {
  Samples sparse{length(landmarks), cols, {}, {}, {0}};
  std::vector<double> values;
  for (const auto& entry : landmarks) {
    sparse.columns.insert(sparse.columns.end(), entry.second.columns.begin(),
                          entry.second.columns.end());
    values.insert(values.end(), entry.second.values.begin(), entry.second.values.end());
    sparse.offsets.push_back(length(values));
  }
  if (cols > 1000 && 4 * length(values) < sparse.rows * cols) {
    sparse.values = std::move(values);
    return sparse;
  }
  Matrix dense(sparse.rows, cols);
  for (Index i = 0; i < dense.rows; ++i) {
    for (Index k = sparse.offsets[i]; k < sparse.offsets[i + 1]; ++k)
      dense(i, sparse.columns[k]) = values[k];
  }
  return {dense.rows, cols, std::move(dense.values), {}, {}};
}

Matrix kernel_among(const Kernel& kernel, const Samples& landmarks, Context& context) {
  const KernelMap map_of(kernel, landmarks);
  Matrix padded(map_of.size(), map_of.stride());
  map_of.apply(Input(landmarks.view()), all_rows(landmarks.rows), padded.values.data(), context);
  return to_matrix(map(padded).leftCols(map_of.size()));
}

Fit<NystroemModel, GapSummary> solve_nystroem(const Ask& ask, const NystroemOptions& options,
                                              Context& context) {
  require_positive("C", options.c);
  require_positive("tolerance", options.tolerance);
  require_positive("cache_megabytes", options.cache_megabytes);
  require(options.components > 0 && options.components <= kMaxSide, "components is ",
          options.components, "; it must be between 1 and ", kMaxSide);
  Kernel kernel = options.kernel;
  check_kernel(kernel);
  require(
      ignores_shifts(kernel) || (kernel.type == KernelType::polynomial && kernel.coef0 >= 0),
      "the Nystroem method needs a linear or Gaussian kernel, or a polynomial one with coef0 >= 0");

  ShardedProblem problem{{}, {}, 0, {}, options.c, options.tolerance, true, options.max_iterations};
  problem.question.landmark_count = options.components;
  problem.question.seed = options.seed;
  const Answer found = survey(ask, options.class_weight, problem);
  if (!kernel.gamma)
    kernel.gamma = scale_gamma(total_weight(found), map(found.means), map(found.squares));

  // With w = sum_j v_j phi(landmark j), the features are kernel values and |w|^2 = v'Kv. Landmarks
  // nearly in the span of others would make K singular.
  Samples drawn = to_samples(found.landmarks, length(found.means));
  // Under a linear kernel the landmarks are directions, which an offset would make all alike.
  const std::vector<double> offsets =
      kernel.type == KernelType::linear ? column_offsets(found) : std::vector<double>();
  if (!offsets.empty()) drawn = centred_copy(Input(drawn.view()), offsets);
  const Cholesky span(kernel_among(kernel, drawn, context), {1e-9}, context);
  const std::vector<RowId> kept(span.order().begin(),
                                span.order().begin() + std::max<Index>(1, span.rank()));
  Question& question = problem.question;
  question.kernel = kernel;
  question.landmarks = Input(drawn.view()).gather(kept, context);
  problem.regulariser = kernel_among(kernel, question.landmarks, context);
  question.centre = to_std(map(problem.regulariser).colwise().mean());
  if (!offsets.empty()) {
    Design(Input(question.landmarks.view()), {})
        .multiply(all_rows(length(kept)), found.means.data(), question.centre.data(), context);
  }
  auto [linear, summary] = solve_on_shards(ask, problem, context);
  return {NystroemModel({kernel, std::move(question.landmarks), std::move(linear)}),
          std::move(summary)};
}

}  // namespace

std::string answer_shard(const std::string& question, const MatrixView& x,
                         const std::vector<int>& labels, const FitOptions& options) {
  if (x.rows() == 0) return encode(Answer());
  constexpr double kBlockBytes = 128 << 20;
  Context context(options);
  return encode(Shard(x, labels, options, kBlockBytes, context).answer(decode_question(question)));
}

std::string merge_answers(const std::string& a, const std::string& b) {
  Answer total = decode_answer(a);
  add_answer(total, decode_answer(b));
  return encode(total);
}

Fit<LdaModel, LdaSummary> fit_lda_on_shards(const AskShards& ask, const LdaOptions& options) {
  Question question;
  question.scatter = through_bytes(ask)(question).scatter;
  question.topic = Topic::ledoit_wolf;
  const double moment = options.ledoit_wolf ? through_bytes(ask)(question).moment : 0;
  return fit_lda(std::move(question.scatter), options, moment);
}

Fit<LinearModel, MseSummary> fit_mse_on_shards(const AskShards& ask, const MseOptions& options) {
  return fit_mse(through_bytes(ask)(Question()).scatter, options);
}

Fit<LinearModel, GapSummary> fit_linear_svm_on_shards(const AskShards& ask,
                                                      const LinearSvmOptions& options) {
  check_linear_svm_options(options);
  require(options.loss == Loss::squared_hinge && std::isfinite(options.c),
          "a linear SVM on shards needs the squared hinge and a finite C");
  Context context(options);
  ShardedProblem problem{
      {}, {}, 0, {}, options.c, options.tolerance, options.fit_intercept, options.max_iterations};
  const Answer found = survey(through_bytes(ask), options.class_weight, problem);
  const Index cols = length(found.means);
  require(cols <= kMaxSide, "X has ", cols, " features; a fit on shards is limited to ", kMaxSide);
  problem.regulariser = to_matrix(RowMajor::Identity(cols, cols));
  if (options.fit_intercept) problem.question.centre = column_offsets(found);
  auto [linear, summary] = solve_on_shards(through_bytes(ask), problem, context);
  return {LinearModel(std::move(linear)), std::move(summary)};
}

Fit<NystroemModel, GapSummary> fit_nystroem_on_shards(const AskShards& ask,
                                                      const NystroemOptions& options) {
  Context context(options);
  return solve_nystroem(through_bytes(ask), options, context);
}

Fit<NystroemModel, GapSummary> fit_nystroem(const MatrixView& x, const std::vector<int>& labels,
                                            const NystroemOptions& options) {
  Context context(options);
  Shard shard(x, labels, options, options.cache_megabytes * (1 << 20), context);
  return solve_nystroem([&](const Question& question) { return shard.answer(question); }, options,
                        context);
}

}  // namespace ldfcore
