#include "svm/shared_kernel.h"

#include <algorithm>

#include "svm/kernel_matrix.h"

namespace ldfcore {

SharedKernel::SharedKernel(std::vector<RowId> rows)
    : rows_(std::move(rows)),
      stride_(round_up(length(rows_), 8)),
      dots_(length(rows_) * stride_),
      values_(length(rows_) * stride_) {
  std::sort(rows_.begin(), rows_.end());
  input_.emplace(MatrixView(values_.data(), length(rows_), length(rows_), stride_, 1));
}

void SharedKernel::compute(const KernelData& source, Context& context) {
  const Index size = length(rows_);
  if (source.terms.subtract_close_rows) {
    make_kernel_matrix<double>(source)->square(rows_, values_.data(), context);
  } else {
    if (dots_of_ != source.rows.get()) {
      KernelData linear = source;
      linear.terms.formula = compute::Formula::linear;
      make_kernel_matrix<double>(linear)->square(rows_, dots_.data(), context);
      dots_of_ = source.rows.get();
    }
    std::vector<double> norms(stride_);
    for (Index i = 0; i < size; ++i) norms[i] = dots_.data()[i * stride_ + i];
    context.parallel_ranges(size, 2 * double(size), 1, [&](Index begin, Index end, int) {
      for (Index i = begin; i < end; ++i) {
        compute::vector_routines().kernel_of_dots(source.terms, dots_.data() + i * stride_,
                                                  norms[i], norms.data(), stride_,
                                                  values_.data() + i * stride_);
      }
    });
  }
  Kernel precomputed;
  precomputed.type = KernelType::precomputed;
  data_.emplace(*input_, precomputed, all_rows(size), context);
  data_->known_symmetric = true;
}

std::vector<RowId> SharedKernel::positions_of(const std::vector<RowId>& rows) const {
  std::vector<RowId> positions;
  positions.reserve(rows.size());
  for (const RowId row : rows)
    positions.push_back(RowId(std::lower_bound(rows_.begin(), rows_.end(), row) - rows_.begin()));
  return positions;
}

}  // namespace ldfcore
