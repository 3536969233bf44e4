// The whole kernel matrix of some rows, for many solvers to read as a precomputed kernel.
#pragma once

#include <optional>
#include <vector>

#include "svm/kernel_data.h"

namespace ldfcore {

class SharedKernel {
 public:
  static double bytes(Index rows) { return 2 * sizeof(double) * double(rows) * double(rows + 8); }

  explicit SharedKernel(std::vector<RowId> rows);

  /// Reuses the dot products of the last kernel if it shares its prepared rows with this one.
  void compute(const KernelData& source, Context& context);
  const KernelData& data() const { return *data_; }
  /// Where these rows of the input are in data().
  std::vector<RowId> positions_of(const std::vector<RowId>& rows) const;

 private:
  std::vector<RowId> rows_;  // Ascending.
  Index stride_;
  Buffer<double> dots_;
  Buffer<double> values_;
  const PreparedRows* dots_of_ = nullptr;
  std::optional<Input> input_;
  std::optional<KernelData> data_;
};

}  // namespace ldfcore
