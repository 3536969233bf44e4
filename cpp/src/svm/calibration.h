// Probabilities for an SVM: a sigmoid for each pair (Platt 1999), coupled into one distribution.
#pragma once

#include <array>
#include <cstdint>

#include "svm/training_set.h"

namespace ldfcore {

/// (slope, offset) with P(first class) = 1 / (1 + exp(-(slope * value + offset))), fitted to values
/// from five-fold cross-validation. Each fold's solver starts from `full`. The problem's variables
/// stand for `rows` of the set, whose class weights count, as they would otherwise not move
/// predictions.
std::array<double, 2> calibrate_pair(SmoSolver& solver, const DualProblem& problem,
                                     const DualSolution& full, const TrainingSet& set,
                                     const std::vector<RowId>& rows, SmoSettings settings,
                                     std::uint64_t seed, Context& context, double share);

/// Scores whose softmax is the class probabilities; for two classes, the log odds of the second.
Matrix calibrated_scores(const Matrix& pairwise, const Matrix& sigmoids, Index classes);

}  // namespace ldfcore
