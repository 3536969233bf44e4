// The finite Newton method for 1/2 w'Rw + c sum_i weight_i max(0, 1 - y_i g(x_i))^2, when all that
// can be had of the rows is their sums at a point.
#pragma once

#include "core/context.h"
#include "ldfcore/nystroem.h"
#include "shards/messages.h"

namespace ldfcore {

struct ShardedProblem {
  /// Names the features and the class weights.
  Question question;
  std::vector<int> classes;
  Index rows = 0;
  Matrix regulariser;  // R, which is positive definite.
  double c = 1;
  double tolerance = 0;
  bool has_bias = true;
  std::optional<std::int64_t> max_iterations = {};
};

/// The model takes the features without their centre subtracted.
Fit<LinearParameters, GapSummary> solve_on_shards(const Ask& ask, const ShardedProblem& problem,
                                                  Context& context);

}  // namespace ldfcore
