// The two-class problem of the linear methods. In the notation of Duda, Hart and Stork, row i of Y
// is y_i (x_i, 1), a = (w, bias), and a separates when Ya > 0. Y is never formed.
#pragma once

#include <optional>
#include <vector>

#include "core/design.h"
#include "core/sample_space.h"
#include "core/targets.h"
#include "ldfcore/linear_model.h"

namespace ldfcore {

using Array = Eigen::ArrayXd;

/// `values` where `test` is positive, and 0 elsewhere. Eigen's select() would branch.
template <class Test>
Array where_positive(const Test& test, const Array& values) {
  Array out = test;
  for (Index k = 0; k < out.size(); ++k) {
    const double value = values[k];
    out[k] = out[k] > 0 ? value : 0;
  }
  return out;
}

struct Halfspaces {
  /// Hyperplane `h` of the targets. Row k is `design_rows[k]` of the design and targets.rows[k] of
  /// the input, and costs c times its weight.
  static Halfspaces of(const Design& design, std::vector<RowId> design_rows, const Targets& targets,
                       Index h, double c);

  Index size() const { return y.size(); }
  /// Of a, whose last entry is the bias even when that is held at zero.
  Index dimension() const { return x->cols() + 1; }
  /// Ya
  Array margins(const Vector& a, Context& context) const;
  /// Y'alpha, from the rows where alpha is not zero.
  Vector combine(const Array& alpha, Context& context) const;
  /// Y' diag(weights) Y, likewise.
  Matrix normal_matrix(const Array& weights, Context& context) const;
  Halfspaces subset(const std::vector<Index>& positions) const;

  const Design* x;
  std::vector<RowId> rows;
  Array y;
  Array cost;
  bool has_bias = true;
};

/// A primal point, and a multiplier for each row.
struct Iterate {
  Vector a;
  Array alpha;
};

/// The model on raw rows, from one a for each hyperplane. If they were found in a sample space of
/// the design, `space` is that.
LinearModel to_model(const std::vector<int>& classes, const std::vector<Vector>& solutions,
                     const Design& design, const SampleSpace* space, Context& context);

/// Counts the iterations of one problem against the limits of the fit.
class Budget {
 public:
  Budget(std::optional<std::int64_t> limit, Monitor& monitor) : limit_(limit), monitor_(monitor) {}

  /// Takes one iteration, or returns false if a limit forbids it.
  bool take();
  std::int64_t used() const { return used_; }
  /// Of a problem that is not solved: the limit that stopped it, or else a stall.
  Status failure() const { return failure_; }
  bool exhausted() const { return failure_ != Status::stalled; }

 private:
  std::optional<std::int64_t> limit_;
  Monitor& monitor_;
  std::int64_t used_ = 0;
  Status failure_ = Status::stalled;
};

}  // namespace ldfcore
