// The training rows as one kernel sees them, shared by all solvers of a fit.
#pragma once

#include <vector>

#include "svm/kernel_formula.h"

namespace ldfcore {

struct KernelData {
  /// Prepares `rows` of x, in that order. The kernel's gamma is set.
  KernelData(const Input& input, Kernel chosen, Span<RowId> rows, Context& context);

  const Input& x;
  Kernel kernel;
  /// rounding_scale() by row number.
  std::vector<double> scales;

  // The rest is for kernels with a formula.
  RowFormat format;
  compute::KernelTerms terms{};
  /// By row number; empty where float32 cannot represent the kernel usefully.
  std::vector<compute::Row<float>> float_rows;
  RowStore<float> float_store;
};

/// K(row i of `left`, training row j) of a precomputed or custom kernel. The first reads it from
/// `left`, and the second takes row j from `right`.
class EntryReader {
 public:
  EntryReader(const Kernel& kernel, const Input& left, const Input& right)
      : kernel_(kernel), left_(left), left_reader_(left), right_reader_(right) {}

  void select_row(Index i);
  double operator()(Index j) {
    if (kernel_.type == KernelType::custom) return call_function(j);
    return float_row_ != nullptr ? float_row_[j * step_] : row_[j * step_];
  }

 private:
  double call_function(Index j);

  const Kernel& kernel_;
  const Input& left_;
  RowReader left_reader_;
  RowReader right_reader_;
  const double* row_ = nullptr;
  const float* float_row_ = nullptr;
  Index step_ = 1;
};

}  // namespace ldfcore
