// An approximate kernel SVM for very many rows: the squared-hinge SVM whose w is confined to the
// span of a random sample of rows, the landmarks. More than two classes are each fitted against
// the rest.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "ldfcore/kernel.h"
#include "ldfcore/linear_svm.h"

namespace ldfcore {

struct NystroemParameters {
  Kernel kernel;
  Samples landmarks;
  /// A linear model of the kernel values K(x, landmark).
  LinearParameters linear;
};

/// Immutable; copies share their data. It computes in double precision.
class NystroemModel {
 public:
  /// Throws std::invalid_argument if the parameters contradict each other.
  explicit NystroemModel(NystroemParameters parameters);

  const NystroemParameters& parameters() const;
  const std::vector<int>& classes() const { return parameters().linear.classes; }

  Matrix decision_function(const MatrixView& x, const RunOptions& options = {}) const;
  std::vector<int> predict(const MatrixView& x, const RunOptions& options = {}) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

struct NystroemOptions : IterativeOptions {
  double c = 1;
  /// Linear, Gaussian, or polynomial with coef0 >= 0.
  Kernel kernel;
  /// At most 10,000. Landmarks that add nothing to the span of the others are dropped.
  Index components = 500;
  std::uint64_t seed = 0;
  /// Converged when primal - dual <= tolerance * primal.
  double tolerance = 1e-4;
  /// The rows x landmarks kernel values are kept if they fit in this. If not, they are recomputed
  /// in each pass, in blocks of at most this size.
  double cache_megabytes = 1000;
  ClassWeight class_weight;
};

Fit<NystroemModel, GapSummary> fit_nystroem(const MatrixView& x, const std::vector<int>& labels,
                                            const NystroemOptions& options = {});

}  // namespace ldfcore
