#include "core/targets.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "core/check.h"

namespace ldfcore {
namespace {

double factor_of(const ClassWeight& class_weight, int label) {
  const auto found = class_weight.factors.find(label);
  return found == class_weight.factors.end() ? 1 : found->second;
}

void check_weights(Index rows, const std::vector<double>& weights, const ClassWeight& by_class) {
  require(weights.empty() || length(weights) == rows, "sample_weight has ", weights.size(),
          " values, but X has ", rows, " rows");
  for (Index i = 0; i < length(weights); ++i) {
    require(weights[i] >= 0 && std::isfinite(weights[i]), "sample_weight is ", weights[i],
            " at row ", i, "; weights must be finite and not negative");
  }
  for (const auto& entry : by_class.factors) require_non_negative("class_weight", entry.second);
}

}  // namespace

Targets make_targets(Index rows, const std::vector<int>& labels,
                     const std::vector<double>& sample_weight, const ClassWeight& class_weight,
                     Index least_classes) {
  require(length(labels) == rows, "y has ", labels.size(), " labels, but X has ", rows, " rows");
  check_weights(rows, sample_weight, class_weight);

  Targets targets;
  targets.sample_weight = sample_weight.empty() ? std::vector<double>(rows, 1) : sample_weight;
  targets.rows.reserve(rows);
  std::unordered_map<int, int> numbers;
  for (RowId i = 0; i < rows; ++i) {
    if (targets.sample_weight[i] == 0 || factor_of(class_weight, labels[i]) == 0) continue;
    targets.rows.push_back(i);
    if (numbers.try_emplace(labels[i], 0).second) targets.classes.push_back(labels[i]);
  }
  const Index count = targets.class_count();
  require(count > 0, "every row has a weight of zero, so no class is left");
  require(count >= least_classes,
          "y has only one class among the rows of positive weight; at least two are needed");
  constexpr Index kManyClasses = 1000;
  require(count <= kManyClasses || 2 * count <= length(targets.rows), "y has ", count,
          " classes in ", targets.rows.size(),
          " rows; it looks like a row ID or a regression target");

  std::sort(targets.classes.begin(), targets.classes.end());
  for (int c = 0; c < count; ++c) numbers[targets.classes[c]] = c;
  targets.class_of.assign(rows, -1);
  targets.class_totals.assign(count, 0);
  for (const RowId i : targets.rows) {
    targets.class_of[i] = numbers[labels[i]];
    targets.class_totals[targets.class_of[i]] += targets.sample_weight[i];
  }
  const double total = std::reduce(targets.class_totals.begin(), targets.class_totals.end());
  require(std::isfinite(total), "the sum of sample_weight overflows");
  for (Index c = 0; c < count; ++c) {
    const double balance = total / (double(count) * targets.class_totals[c]);
    targets.class_factors.push_back(factor_of(class_weight, targets.classes[c]) *
                                    (class_weight.balanced ? balance : 1));
  }
  return targets;
}

std::vector<int> best_classes(const Matrix& scores, const std::vector<int>& classes) {
  std::vector<int> best(scores.rows);
  for (Index i = 0; i < scores.rows; ++i) {
    const double* row = scores.row(i);
    best[i] = classes[scores.cols == 1 ? Index(*row > 0)
                                       : std::max_element(row, row + scores.cols) - row];
  }
  return best;
}

void check_model_classes(const std::vector<int>& classes) {
  require(classes.size() >= 2 && std::adjacent_find(classes.begin(), classes.end(),
                                                    std::greater_equal<>()) == classes.end(),
          "a model needs at least two classes, in ascending order");
}

}  // namespace ldfcore
