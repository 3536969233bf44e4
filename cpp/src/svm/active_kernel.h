// The kernel among a solver's active rows, through the cache where that is cheaper.
#pragma once

#include <memory>
#include <vector>

#include "svm/kernel_cache.h"
#include "svm/kernel_matrix.h"

namespace ldfcore {

/// A solver that caches at all needs room for this many columns. With more room it gets the same
/// numbers sooner.
inline constexpr Index kLeastCachedColumns = 80;

struct CacheCounts {
  std::int64_t hits = 0;
  std::int64_t requests = 0;
};

/// Rows are named by their position among the active ones.
template <class T>
class ActiveKernel {
 public:
  ActiveKernel(const KernelData& data, KernelCache& cache, CacheCounts& counts)
      : matrix_(make_kernel_matrix<T>(data)), cache_(cache), counts_(counts) {}

  KernelMatrix<T>& matrix() { return *matrix_; }
  /// `ids` must stay as they are until the next call.
  void set_rows(Span<RowId> ids, bool may_cache);
  bool caching() const { return caching_; }

  /// The square block of `chosen`, with its rows padded to kLine.
  const T* block(const std::vector<Index>& chosen, Context& context);
  /// out[i] += sum_k K(i, chosen[k]) weights[k] for every active i, after block(chosen).
  void update(const std::vector<Index>& chosen, const std::vector<double>& weights, double* out,
              Context& context);

 private:
  std::vector<RowId> ids_at(const std::vector<Index>& positions) const;
  void block_through_cache(const std::vector<Index>& chosen, T* out, Context& context);
  void update_through_cache(Span<Index> moved, const double* weights, double* out,
                            Context& context);
  void combine(const std::vector<const T*>& columns, const double* weights, double* out,
               Context& context) const;

  std::unique_ptr<KernelMatrix<T>> matrix_;
  KernelCache& cache_;
  CacheCounts& counts_;
  Span<RowId> ids_{nullptr, 0};
  bool caching_ = false;
  std::vector<RowId> in_block_;  // Kept between problems, as folds and values of C repeat it.
  Buffer<T> block_;
  Buffer<T> missing_block_;
};

}  // namespace ldfcore
