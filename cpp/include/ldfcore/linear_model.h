// The model that every linear method returns.
#pragma once

#include <memory>
#include <vector>

#include "ldfcore/fit.h"
#include "ldfcore/matrix.h"

namespace ldfcore {

/// g(x) = w.x + intercept. Two classes have one g, positive for the second. More have one each and
/// form a linear machine: the largest g wins.
struct LinearParameters {
  std::vector<int> classes;
  Matrix weights;  ///< One w a row.
  std::vector<double> intercepts;
};

/// Immutable; copies share their data. It computes in double precision.
class LinearModel {
 public:
  /// Throws std::invalid_argument if the parameters contradict each other.
  explicit LinearModel(LinearParameters parameters);

  const LinearParameters& parameters() const;
  const std::vector<int>& classes() const { return parameters().classes; }

  /// g(x), one column a hyperplane.
  Matrix decision_function(const MatrixView& x, const RunOptions& options = {}) const;
  std::vector<int> predict(const MatrixView& x, const RunOptions& options = {}) const;
  /// The signed distances g(x) / |w|.
  Matrix distance(const MatrixView& x, const RunOptions& options = {}) const;
  /// The least distance of a row from the boundary between its class and another; negative if a
  /// row is on the wrong side.
  double margin(const MatrixView& x, const std::vector<int>& labels,
                const RunOptions& options = {}) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace ldfcore
