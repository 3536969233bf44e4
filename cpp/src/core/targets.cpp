#include "core/targets.h"

#include <algorithm>
#include <array>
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

std::vector<double> Targets::present_weights() const {
  std::vector<double> weights(rows.size());
  for (Index k = 0; k < length(rows); ++k) weights[k] = sample_weight[rows[k]];
  return weights;
}

Targets Targets::of_present_rows() const {
  Targets out{classes, {}, rows, present_weights(), class_factors, class_totals};
  for (const RowId row : rows) out.class_of.push_back(class_of[row]);
  std::iota(out.rows.begin(), out.rows.end(), 0);
  return out;
}

void check_class_count(Index classes, Index rows, Index least) {
  require(classes > 0 || least == 0, "every row has a weight of zero, so no class is left");
  require(classes >= least,
          "y has only one class among the rows of positive weight; at least two are needed");
  constexpr Index kManyClasses = 1000;
  require(classes <= kManyClasses || 2 * classes <= rows || least < 2, "y has ", classes,
          " classes in ", rows, " rows; it looks like a row ID or a regression target");
}

std::vector<double> class_factors(const std::vector<int>& classes,
                                  const std::vector<double>& totals,
                                  const ClassWeight& class_weight) {
  const double total = std::accumulate(totals.begin(), totals.end(), 0.0);
  require(std::isfinite(total), "the sum of sample_weight overflows");
  std::vector<double> factors(classes.size());
  for (Index c = 0; c < length(classes); ++c) {
    const double balance = total / (double(classes.size()) * totals[c]);
    factors[c] = factor_of(class_weight, classes[c]) * (class_weight.balanced ? balance : 1);
  }
  return factors;
}

Targets make_targets(Index rows, const std::vector<int>& labels,
                     const std::vector<double>& sample_weight, const ClassWeight& class_weight,
                     Index least_classes) {
  require(length(labels) == rows, "y has ", labels.size(), " labels, but X has ", rows, " rows");
  check_weights(rows, sample_weight, class_weight);

  Targets targets;
  targets.sample_weight = sample_weight.empty() ? std::vector<double>(rows, 1) : sample_weight;
  targets.rows.reserve(rows);
  // Classes are numbered as they appear, and renumbered in order below.
  std::unordered_map<int, int> numbers;
  std::array<std::pair<int, int>, 64> recent;  // Spares most rows the hash map.
  recent.fill({0, -1});
  targets.class_of.assign(rows, -1);
  for (RowId i = 0; i < rows; ++i) {
    if (targets.sample_weight[i] == 0) continue;
    auto& [label, number] = recent[unsigned(labels[i]) % recent.size()];
    if (number < 0 || label != labels[i]) {
      if (factor_of(class_weight, labels[i]) == 0) continue;
      const auto [entry, is_new] = numbers.try_emplace(labels[i], int(numbers.size()));
      if (is_new) targets.classes.push_back(labels[i]);
      label = labels[i];
      number = entry->second;
    }
    targets.rows.push_back(i);
    targets.class_of[i] = number;
  }
  const Index count = targets.class_count();
  check_class_count(count, length(targets.rows), least_classes);

  std::sort(targets.classes.begin(), targets.classes.end());
  std::vector<int> rank(count);
  for (int c = 0; c < count; ++c) rank[numbers[targets.classes[c]]] = c;
  targets.class_totals.assign(count, 0);
  for (const RowId i : targets.rows) {
    targets.class_of[i] = rank[targets.class_of[i]];
    targets.class_totals[targets.class_of[i]] += targets.sample_weight[i];
  }
  targets.class_factors = class_factors(targets.classes, targets.class_totals, class_weight);
  return targets;
}

std::vector<int> best_classes(const Matrix& scores, const std::vector<int>& classes) {
  std::vector<int> best(scores.rows);
  for (Index i = 0; i < scores.rows; ++i) best[i] = classes[best_class(scores.row(i), scores.cols)];
  return best;
}

void check_model_classes(const std::vector<int>& classes) {
  require(classes.size() >= 2 && std::adjacent_find(classes.begin(), classes.end(),
                                                    std::greater_equal<>()) == classes.end(),
          "a model needs at least two classes, in ascending order");
}

}  // namespace ldfcore
