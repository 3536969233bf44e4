// Solves the duals of pairs of classes, each from the best start that is to be had.
#pragma once

#include "svm/training_set.h"

namespace ldfcore {

SmoSettings smo_settings(const SvmOptions& options);
void check_svm_options(const SvmOptions& options);

/// A rough figure, for ordering and sharing out work.
double pair_cycles(const KernelData& data, Index size);

/// Solves `problem`, whose rows are those of data.x. A linear kernel is given a start from the
/// linear SVM solver where that is faster.
DualSolution solve_pair(SmoSolver& solver, const KernelData& data, DualProblem& problem,
                        const SmoSettings& settings, Context& context, double share);

/// Clips the start into its box and restores sum(start) = 0, changing few variables.
void make_start_feasible(DualProblem& problem);

/// Sets the start of pair (a, b) from a model with the same classes. Any start leads to the same
/// optimum; this one is close if the model was fitted to the same rows.
void start_from_model(const SvmParameters& model, const TrainingSet& set, int a, int b,
                      DualProblem& problem);

/// Sets the start from the solution of the same problem with a box `growth` times smaller.
void start_from_smaller_box(const DualSolution& solution, double growth, DualProblem& problem);

}  // namespace ldfcore
