// What is kept of each pair's solution, and the model that the pairs make together.
#pragma once

#include <array>
#include <vector>

#include "svm/training_set.h"

namespace ldfcore {

struct PairSolution {
  PairSolution() = default;
  PairSolution(const DualProblem& problem, const DualSolution& solution);

  std::vector<RowId> rows;  // Those with nonzero beta.
  std::vector<double> beta;
  double bias = 0;
  double squared_norm = 0;  // |w|^2
  double dual = 0;
  double primal = 0;
  double violation = 0;
  Status status = Status::converged;
  std::int64_t steps = 0;
  CacheCounts cache;
  double seconds = 0;
  std::optional<std::array<double, 2>> sigmoid;
};

/// `centre` is the format of the rows that the biases refer to.
SvmParameters assemble_model(const TrainingSet& set, const Kernel& kernel, const RowFormat& centre,
                             double c, const std::vector<PairSolution>& pairs, Context& context);

SvmSummary summarise(const TrainingSet& set, const std::vector<PairSolution>& pairs);

}  // namespace ldfcore
