#include "svm/active_kernel.h"

#include <algorithm>

#include "core/check.h"

namespace ldfcore {
namespace {

template <class T>
constexpr double kReadCycles = 0.1 * sizeof(T);

}  // namespace

template <class T>
void ActiveKernel<T>::set_rows(Span<RowId> ids, bool may_cache) {
  ids_ = ids;

  caching_ = may_cache && matrix_->worth_caching();
  if (caching_) cache_.reset(ids.size, ids.size * Index(sizeof(T)));
}

template <class T>
std::vector<RowId> ActiveKernel<T>::ids_at(const std::vector<Index>& positions) const {
  std::vector<RowId> ids(positions.size());
  for (Index k = 0; k < length(ids); ++k) ids[k] = ids_[positions[k]];
  return ids;
}

template <class T>
const T* ActiveKernel<T>::block(const std::vector<Index>& chosen, Context& context) {
  std::vector<RowId> ids = ids_at(chosen);
  if (ids == in_block_) return block_.data();
  in_block_ = std::move(ids);
  T* out = block_.reserve(length(chosen) * round_up(length(chosen), compute::kLine<T>));
  if (caching_ && length(chosen) < ids_.size) {
    block_through_cache(chosen, out, context);
  } else {
    matrix_->square(in_block_, out, context);
  }
  return out;
}

template <class T>
void ActiveKernel<T>::block_through_cache(const std::vector<Index>& chosen, T* out,
                                          Context& context) {
  const Index size = length(chosen), stride = round_up(size, compute::kLine<T>);
  std::vector<const T*> columns(size);
  std::vector<Index> cached, missing, missing_positions;
  for (Index k = 0; k < size; ++k) {
    columns[k] = static_cast<const T*>(cache_.find(chosen[k]));
    (columns[k] != nullptr ? cached : missing).push_back(k);
    if (columns[k] == nullptr) missing_positions.push_back(chosen[k]);
  }
  // Reading a column in order lets the processor fetch ahead.
  std::vector<std::pair<std::int32_t, std::int32_t>> in_order(cached.empty() ? 0 : size);
  for (Index j = 0; j < length(in_order); ++j) in_order[j] = {chosen[j], j};
  std::sort(in_order.begin(), in_order.end());
  context.parallel_ranges(length(cached), 4 * double(size), 8, [&](Index begin, Index end, int) {
    for (Index c = begin; c < end; ++c) {
      const Index k = cached[c];
      for (const auto& [position, j] : in_order) out[k * stride + j] = columns[k][position];
    }
  });

  const Index count = length(missing), missing_stride = round_up(count, compute::kLine<T>);
  T* computed = missing_block_.reserve(count * missing_stride);
  matrix_->square(ids_at(missing_positions), computed, context);
  context.parallel_ranges(count, 2 * double(size), 16, [&](Index begin, Index end, int) {
    for (Index m = begin; m < end; ++m) {
      T* row = out + missing[m] * stride;
      for (Index j = 0; j < count; ++j) row[missing[j]] = computed[m * missing_stride + j];
    }
    for (const Index k : cached) {
      for (Index m = begin; m < end; ++m)
        out[missing[m] * stride + k] = out[k * stride + missing[m]];
    }
  });
  for (Index k = 0; k < size; ++k) std::fill(out + k * stride + size, out + (k + 1) * stride, T(0));
}

template <class T>
void ActiveKernel<T>::update(const std::vector<Index>& chosen, const std::vector<double>& weights,
                             double* out, Context& context) {
  std::vector<Index> moved;
  std::vector<double> moved_weights;
  for (Index k = 0; k < length(chosen); ++k) {
    if (weights[k] == 0) continue;
    moved.push_back(chosen[k]);
    moved_weights.push_back(weights[k]);
  }
  if (length(chosen) == ids_.size) {
    // A working set of all rows is in their order, so the block has the columns.
    std::vector<const T*> columns;
    for (const Index k : moved)
      columns.push_back(block_.data() + k * round_up(ids_.size, compute::kLine<T>));
    combine(columns, moved_weights.data(), out, context);
  } else if (caching_) {
    // Batches of a multiple of four columns add up to the same bits whatever their size.
    const Index batch = std::max<Index>(4, cache_.capacity() / 4 * 4);
    for (Index first = 0; first < length(moved); first += batch) {
      update_through_cache(Span(moved).part(first, batch), &moved_weights[first], out, context);
    }
  } else {
    matrix_->multiply(ids_, ids_at(moved), moved_weights.data(), out, context);
  }
}

template <class T>
void ActiveKernel<T>::update_through_cache(Span<Index> moved, const double* weights, double* out,
                                           Context& context) {
  std::vector<const T*> columns(moved.size);
  for (Index k = 0; k < moved.size; ++k) columns[k] = static_cast<const T*>(cache_.find(moved[k]));
  std::vector<RowId> missing;
  std::vector<T*> targets;
  for (Index k = 0; k < moved.size; ++k) {
    if (columns[k] != nullptr) continue;
    missing.push_back(ids_[moved[k]]);
    columns[k] = targets.emplace_back(static_cast<T*>(cache_.insert(moved[k])));
    // Fresh huge pages fault in slowly. One tile would meet them all, with no chance to cancel.
    *targets.back() = 0;
    context.monitor().checkpoint();
  }
  counts_.requests += moved.size;
  counts_.hits += moved.size - length(missing);
  matrix_->columns(ids_, missing, targets.data(), context);
  combine(columns, weights, out, context);
}

template <class T>
void ActiveKernel<T>::combine(const std::vector<const T*>& columns, const double* weights,
                              double* out, Context& context) const {
  context.parallel_ranges(
      ids_.size, kReadCycles<T> * double(columns.size()), 2048, [&](Index begin, Index end, int) {
        compute::routines<T>().combine(columns.data(), weights, length(columns), begin, end, out);
      });
}

template class ActiveKernel<float>;
template class ActiveKernel<double>;

}  // namespace ldfcore
