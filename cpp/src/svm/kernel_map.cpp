#include "svm/kernel_map.h"

#include <algorithm>

#include "core/design.h"

namespace ldfcore {

KernelMap::KernelMap(const Kernel& kernel, const Samples& landmarks) : kernel_(kernel) {
  const Input x(landmarks.view());
  Context context(RunOptions{1, {}});
  x.require_finite(context);
  const std::vector<RowId> all = all_rows(x.rows());
  format_ = choose_format(x, all, kernel.type == KernelType::gaussian);
  landmarks_.resize(all.size());
  store_.add(x, format_, all, landmarks_.data(), context);
  double largest = 0;
  for (const auto& row : landmarks_) largest = std::max(largest, row.squared_norm);
  terms_ = kernel_terms(kernel, largest);
  require_no_overflow(kernel, rounding_scale(terms_, largest));
  const Index batch = PanelPacker<double>::batch_size(format_);
  for (Index first = 0; first < size(); first += batch) {
    batches_.push_back(packers_.emplace_back().pack(format_, Span(landmarks_).part(first, batch)));
  }
}

MatrixView KernelMap::apply(const Input& x, Span<RowId> rows, double* out, Context& context) const {
  context.parallel_ranges(rows.size, row_cycles(), 48, [&](Index begin, Index end, int) {
    Context serial(RunOptions{1, {}});
    RowStore<double> store;
    std::vector<compute::Row<double>> stored(end - begin);
    store.add(x, format_, rows.part(begin, end - begin), stored.data(), serial);
    for (const auto& row : stored) {
      if (kernel_.type == KernelType::polynomial)
        require_no_overflow(kernel_, rounding_scale(terms_, row.squared_norm));
    }
    double* to = out + begin * stride();
    for (const auto& batch : batches_) {
      compute::routines<double>().kernel_block(terms_, stored.data(), end - begin, batch, to,
                                               stride());
      to += batch.count;
    }
  });
  return {out, rows.size, size(), stride(), 1};
}

}  // namespace ldfcore
