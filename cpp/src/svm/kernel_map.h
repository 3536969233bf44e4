// Rows to their kernel values against a fixed set of landmarks.
#pragma once

#include <deque>

#include "core/panels.h"
#include "svm/kernel_formula.h"

namespace ldfcore {

class KernelMap {
 public:
  KernelMap(const Kernel& kernel, const Samples& landmarks);

  Index size() const { return static_cast<Index>(landmarks_.size()); }
  /// Of the output rows.
  Index stride() const { return round_up(size(), 8); }
  double row_cycles() const { return double(size()) * entry_cycles(format_, 8); }

  /// Writes the values of these rows to `out`, and returns a view of them.
  MatrixView apply(const Input& x, Span<RowId> rows, double* out, Context& context) const;

 private:
  Kernel kernel_;
  RowFormat format_;
  compute::KernelTerms terms_{};
  RowStore<double> store_;
  std::vector<compute::Row<double>> landmarks_;
  std::deque<PanelPacker<double>> packers_;
  std::vector<compute::Panels<double>> batches_;
};

}  // namespace ldfcore
