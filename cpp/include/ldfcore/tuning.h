// Cross-validated search over an SVM's kernel and C.
#pragma once

#include <functional>
#include <vector>

#include "ldfcore/svm.h"

namespace ldfcore {

struct Fold {
  std::vector<Index> train;  ///< Row numbers; a repeated one counts that often.
  std::vector<Index> test;
};

/// Deals the rows of each class, in order, to `count` test sets of nearly equal size.
std::vector<Fold> stratified_folds(const std::vector<int>& labels, int count = 5);

/// `c` and `start` are not used. `kernel` is the pattern for the default `kernels`.
struct TuningOptions : SvmOptions {
  /// Empty means 0.25, 1, 4, ..., 256.
  std::vector<double> cs;
  /// Empty means `kernel` alone. One whose gamma is unset stands for six, from 1/16 to 64 times the
  /// default gamma of all rows; a polynomial or sigmoid kernel takes the first four.
  std::vector<Kernel> kernels;
  /// Empty means stratified_folds(labels).
  std::vector<Fold> folds;
  /// Scores a fold's model on its test rows, on the calling thread; higher is better. Unset means
  /// weighted accuracy.
  std::function<double(const SvmModel& model, Index fold)> score;
};

struct Candidate {
  Kernel kernel;
  double c = 0;
  std::vector<double> scores;  ///< One a fold.
  std::vector<double> fit_seconds;
  std::vector<double> score_seconds;
  double mean_score = 0;
};

/// The status and iterations cover all folds.
struct Tuning : Summary {
  /// By C, then by kernel.
  std::vector<Candidate> candidates;
  /// The first with the highest mean score.
  Index best = 0;
  /// The options that fit it.
  SvmOptions best_options;
};

Tuning search_svm(const MatrixView& x, const std::vector<int>& labels,
                  const TuningOptions& options = {});

/// search_svm(), then a fit of the best candidate to all rows.
Fit<SvmModel, Tuning> tune_svm(const MatrixView& x, const std::vector<int>& labels,
                               const TuningOptions& options = {});

}  // namespace ldfcore
