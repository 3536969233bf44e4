// The general dual problem of kernel machines:
//
//   minimise 1/2 b'Kb - q'b   subject to   lower <= b <= upper,   sum(b) = sum(start).
//
// A classifier has b_i = y_i alpha_i and q = y. With g = q - Kb, b is optimal when no variable that
// can rise has a larger g than one that can fall; the violation is the largest such difference.
//
// Each outer step solves the problem on a few hundred variables and then updates g. The solver
// gets close in float32, recomputes in float64 every g that rounding could have put on the wrong
// side, and goes on in float64 if the violation is still too large.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "svm/active_kernel.h"

namespace ldfcore {

/// Up to this size a problem may be solved as a single block.
inline constexpr Index kWholeLimit = 640;

struct DualProblem {
  std::vector<RowId> rows;
  std::vector<double> linear;  // q
  std::vector<double> lower;
  std::vector<double> upper;
  std::vector<double> start;  // Within the bounds.
  /// If known: g at `gradient_at`, or at the start if that is empty, with DualSolution::error.
  std::vector<double> start_gradient = {};
  std::vector<double> gradient_at = {};
  double start_error = 0;
};

struct SmoSettings {
  double tolerance = 1e-3;
  std::optional<std::int64_t> max_steps;
  bool shrinking = true;
  /// The cache of the whole fit. It steers the route, which a solver's own share must not, since
  /// that depends on the thread count.
  double total_cache_bytes = 0;
  /// Without it, float32 has the last word wherever its rounding is within ten tolerances.
  bool verify = true;
  /// Whether an infinite box is known to hold an optimum.
  bool bounded = false;
};

struct DualSolution {
  std::vector<double> beta;
  std::vector<double> gradient;
  double bias = 0;  // The g of the free variables.
  double violation = 0;
  double error = 0;  // Times a row's scale, it bounds the rounding error of its gradient.
  Status status = Status::converged;
  std::int64_t steps = 0;
  CacheCounts cache;
};

/// How many of `wanted` solvers of problems up to this size can share the cache.
int solvers_at_once(const SmoSettings& settings, Index variables, Index wanted);

/// Solves one problem after another on one kernel, keeping its memory between them.
class SmoSolver {
 public:
  SmoSolver(const KernelData& data, double cache_bytes) : data_(data), cache_(cache_bytes) {}

  /// Throws NotSeparableError if the problem is unbounded, as far as float64 can tell.
  DualSolution solve(const DualProblem& problem, const SmoSettings& settings, Context& context,
                     double progress_share);

 private:
  class Run;

  const KernelData& data_;
  KernelCache cache_;
  CacheCounts counts_;
  ActiveKernel<double> precise_{data_, cache_, counts_};
  ActiveKernel<float> fast_{data_, cache_, counts_};
};

}  // namespace ldfcore
