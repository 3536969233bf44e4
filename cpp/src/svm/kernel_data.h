// The training rows as one kernel sees them, shared by all solvers of a fit.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "core/design.h"
#include "svm/kernel_formula.h"

namespace ldfcore {

/// The part that does not depend on a formula's parameters.
struct PreparedRows {
  RowFormat format;
  std::vector<double> squared_norms;  // By row number.
  double largest_squared_norm = 0;
  /// By row number; empty if float32 is of no use.
  std::vector<compute::Row<float>> floats;
  RowStore<float> store;
  /// For a linear kernel, whose products go through w.
  std::optional<Design> design;
};

/// The rows of a small class in float64, and their kernel matrix with rows padded to 8.
struct ClassBlock {
  std::vector<RowId> ids;
  std::vector<compute::Row<double>> rows;
  RowStore<double> store;
  std::vector<double> values;
};

struct KernelData {
  /// Prepares rows `ids` of x, in that order, or shares those of `like`, which has the same rows
  /// and kernel type. The kernel's gamma is set.
  KernelData(const Input& input, Kernel chosen, Span<RowId> ids, Context& context,
             const KernelData* like = nullptr);

  const Input& x;
  Kernel kernel;
  std::vector<double> scales;  // rounding_scale() by row number.
  std::shared_ptr<const PreparedRows> rows;
  compute::KernelTerms terms{};
  bool allows_float32 = false;
  bool known_symmetric = false;
  /// By first row. Every pair that a class is in would otherwise compute its block again.
  std::map<RowId, std::shared_ptr<const ClassBlock>> class_blocks;
};

/// K(row i of `left`, training row j) of a precomputed or custom kernel. The first reads it from
/// `left`, and the second takes row j from `right`.
class EntryReader {
 public:
  EntryReader(const Kernel& kernel, const Input& left, const Input& right)
      : kernel_(kernel), left_(left), left_reader_(left), right_reader_(right) {}

  void select_row(Index i);
  /// Calls use(k, K(selected row, ids[k])) for each k in order.
  template <class Id, class Use>
  void for_each(Span<Id> ids, const Use& use) {
    const auto read_from = [&, step = step_](const auto* row) {
      for (Index k = 0; k < ids.size; ++k) use(k, row[ids[k] * step]);
    };
    if (kernel_.type != KernelType::custom)
      return float_row_ != nullptr ? read_from(float_row_) : read_from(row_);
    for (Index k = 0; k < ids.size; ++k) use(k, call_function(ids[k]));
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
