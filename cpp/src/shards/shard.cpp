#include "shards/shard.h"

#include <algorithm>

#include "core/distinct.h"
#include "core/moments.h"
#include "core/random.h"
#include "ldfcore/lda.h"
#include "linear/halfspaces.h"
#include "svm/kernel_map.h"

namespace ldfcore {
namespace {

HingeSums hinge_sums(const Halfspaces& rows, const Vector& a, Context& context) {
  const Array slacks = (1 - rows.margins(a, context)).max(0.0);
  HingeSums sums{rows.normal_matrix(rows.cost * (slacks > 0).cast<double>(), context),
                 Matrix(2, a.size())};
  for (const Index side : {0, 1}) {
    const Array weighted = rows.cost * slacks * (rows.y == double(2 * side - 1)).cast<double>();
    row_of(sums.pulls, side) = rows.combine(weighted, context);
    sums.losses[side] = (weighted * slacks).sum();
  }
  return sums;
}

}  // namespace

Answer Shard::answer(const Question& question) {
  Answer out;
  if (question.topic == Topic::scatter) {
    out.scatter = scatter_matrices(x_.view(), labels_, options_);
  } else if (question.topic == Topic::ledoit_wolf) {
    out.moment = ledoit_wolf_moment(x_.view(), labels_, question.scatter, options_);
  } else {
    const Targets targets =
        make_targets(x_.rows(), labels_, options_.sample_weight, {false, question.factors}, 0);
    if (!targets.rows.empty())
      out = question.topic == Topic::survey ? survey(question, targets) : hinge(question, targets);
  }
  return out;
}

Answer Shard::survey(const Question& question, const Targets& targets) const {
  x_.require_finite(context_);
  Answer out;
  out.rows = length(targets.rows);
  for (Index c = 0; c < targets.class_count(); ++c)
    out.class_totals[targets.classes[c]] = targets.class_totals[c];
  const ColumnMoments moments = raw_column_moments(x_, targets, context_);
  out.means = moments.means.values;
  out.squares = to_std(moments.squares);

  out.landmark_count = question.landmark_count;
  RowReader reader(x_);
  for (Index k = 0; k < out.rows && out.landmark_count > 0; ++k) {
    if (k % 4096 == 0) context_.monitor().checkpoint();
    const RowView row = reader.read(targets.rows[k]);
    const std::uint64_t hash = Random(hash_row(row, 0) ^ Random(question.seed).next()).next();
    if (length(out.landmarks) == out.landmark_count && hash >= out.landmarks.rbegin()->first)
      continue;
    Landmark landmark;
    for (Index j = 0; j < row.size; ++j) {
      if (row.values[j] != 0)
        landmark.columns.push_back(row.column(j)), landmark.values.push_back(row.values[j]);
    }
    out.landmarks.emplace(hash, std::move(landmark));
    if (length(out.landmarks) > out.landmark_count)
      out.landmarks.erase(std::prev(out.landmarks.end()));
  }
  return out;
}

Answer Shard::hinge(const Question& question, const Targets& targets) {
  std::vector<RowId> rows;
  for (Index k = 0; k < length(targets.rows); k += question.stride) rows.push_back(targets.rows[k]);
  Answer total;
  // Row k of `features` stands for input row ids[k].
  const auto add_block = [&](const Input& features, const std::vector<RowId>& positions,
                             Span<RowId> ids) {
    require(features.cols() + 1 == question.points.cols,
            "the shards differ in their number of features");
    const Design design(features, question.centre);
    Halfspaces problem{&design, positions, Array(ids.size), Array(ids.size)};
    Answer part;
    for (Index h = 0; h < question.points.rows; ++h) {
      for (Index k = 0; k < ids.size; ++k) {
        problem.y[k] = labels_[ids[k]] == question.positives[h] ? 1 : -1;
        problem.cost[k] = double(question.stride) * targets.weight(ids[k]);
      }
      part.hinges.push_back(hinge_sums(problem, row_of(question.points, h), context_));
    }
    add_answer(total, std::move(part));
  };
  if (question.landmarks.rows == 0) {
    add_block(x_, rows, rows);
    return total;
  }

  const KernelMap kernel(question.kernel, question.landmarks);
  const double row_bytes = double(kernel.stride()) * sizeof(double);
  const bool holds = question.stride == 1 && double(rows.size()) * row_bytes <= cache_bytes_;
  const Index block =
      holds ? length(rows) : std::clamp<Index>(Index(cache_bytes_ / row_bytes), 256, 32768);
  for (Index first = 0; first < length(rows); first += block) {
    const Span<RowId> ids = Span(rows).part(first, block);
    if (!(holds && holds_all_features_))
      kernel.apply(x_, ids, features_.reserve(ids.size * kernel.stride()), context_);
    holds_all_features_ = holds;
    add_block(Input({features_.data(), ids.size, kernel.size(), kernel.stride(), 1}),
              all_rows(ids.size), ids);
  }
  return total;
}

}  // namespace ldfcore
