// Probabilities for an SVM: a sigmoid for each pair (Platt 1999), coupled into one distribution.
#pragma once

#include <array>
#include <cstdint>

#include "svm/training_set.h"

namespace ldfcore {

/// (slope, offset) with P(first class) = 1 / (1 + exp(-(slope * value + offset))), fitted to values
/// from five-fold cross-validation. Each fold's solver starts from `full`. `counts` has the sample
/// weight of each of the problem's rows.
std::array<double, 2> calibrate_pair(SmoSolver& solver, const DualProblem& problem,
                                     const DualSolution& full, const std::vector<double>& counts,
                                     SmoSettings settings, std::uint64_t seed, Context& context,
                                     double share);

/// Scores whose softmax is the class probabilities; for two classes, the log odds of the second.
Matrix calibrated_scores(const Matrix& pairwise, const Matrix& sigmoids, Index classes);

}  // namespace ldfcore
