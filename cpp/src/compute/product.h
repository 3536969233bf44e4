// Dot products of streamed rows with packed rows. Each one is summed in feature order, so its bits
// do not depend on the tile it falls in, nor on which of the two rows was packed.
#pragma once

#include "compute/packet.h"

namespace ldfcore::compute {
namespace {

/// The part of one panel that a product reads.
template <class T>
struct Strip {
  const T* values;
  Index stride;
  Index width;
};

template <class T>
Strip<T> strip_at(const Panels<T>& panels, Index first_row) {
  return {panels.values + first_row * panels.depth, panels.width,
          padded<T>(smaller(panels.width, panels.count - first_row))};
}

template <class T, int kRows, int kPackets>
void dense_tile(const Row<T>* rows, Index step, Index begin, Index end, const T* panel,
                Index panel_stride, T* out, Index stride, bool add) {
  using S = Simd<T>;
  typename S::Packet sums[kRows][kPackets];
  const T* values[kRows];
  LDFCORE_UNROLL for (int r = 0; r < kRows; ++r) {
    values[r] = rows[r].values;
    LDFCORE_UNROLL for (int p = 0; p < kPackets; ++p) {
      sums[r][p] = add ? S::load(out + r * stride + p * S::kLanes) : S::all(0);
    }
  }
  const T* line = panel + begin * panel_stride;
  for (Index at = begin * step; at != end * step; at += step, line += panel_stride) {
    typename S::Packet packed[kPackets];
    LDFCORE_UNROLL for (int p = 0; p < kPackets; ++p) packed[p] = S::load(line + p * S::kLanes);
    LDFCORE_UNROLL for (int r = 0; r < kRows; ++r) {
      const auto value = S::all(values[r][at]);
      LDFCORE_UNROLL for (int p = 0; p < kPackets; ++p) {
        sums[r][p] = pmadd(value, packed[p], sums[r][p]);
      }
    }
  }
  LDFCORE_UNROLL for (int r = 0; r < kRows; ++r) {
    LDFCORE_UNROLL for (int p = 0; p < kPackets; ++p) {
      S::store(out + r * stride + p * S::kLanes, sums[r][p]);
    }
  }
}

/// Covers the strip from `column` on with tiles of kPackets, then with narrower ones.
template <class T, int kPackets = Simd<T>::kRegisters / 8>
void dense_strip(const Row<T>* rows, Index count, Index step, Index begin, Index end,
                 const Strip<T>& strip, Index column, T* out, Index stride, bool add) {
  constexpr Index kWidth = kPackets * Simd<T>::kLanes;
  for (; column + kWidth <= strip.width; column += kWidth) {
    Index r = 0;
    const auto cover = [&](auto height) {
      for (; r + height() <= count; r += height()) {
        dense_tile<T, height(), kPackets>(rows + r, step, begin, end, strip.values + column,
                                          strip.stride, out + r * stride + column, stride, add);
      }
    };
    cover(std::integral_constant<int, 6>());
    cover(std::integral_constant<int, 2>());
    cover(std::integral_constant<int, 1>());
  }
  if constexpr (kPackets > 1) {
    dense_strip<T, kPackets - 1>(rows, count, step, begin, end, strip, column, out, stride, add);
  }
}

/// Adds the common features of sparse rows.
template <class T, int kPackets = 8>
void sparse_strip(const Row<T>* rows, Index count, const Strip<T>& strip, Index column, T* out,
                  Index stride) {
  using S = Simd<T>;
  for (; column + kPackets * S::kLanes <= strip.width; column += kPackets * S::kLanes) {
    for (Index r = 0; r < count; ++r) {
      const Row<T> row = rows[r];
      T* target = out + r * stride + column;
      typename S::Packet sums[kPackets];
      LDFCORE_UNROLL for (int p = 0; p < kPackets; ++p) sums[p] = S::load(target + p * S::kLanes);
      for (Index k = 0; k < row.common; ++k) {
        const T* line = strip.values + row.columns[k] * strip.stride + column;
        const auto value = S::all(row.values[k]);
        LDFCORE_UNROLL for (int p = 0; p < kPackets; ++p) {
          sums[p] = pmadd(value, S::load(line + p * S::kLanes), sums[p]);
        }
      }
      LDFCORE_UNROLL for (int p = 0; p < kPackets; ++p) S::store(target + p * S::kLanes, sums[p]);
    }
  }
  if constexpr (kPackets > 1)
    sparse_strip<T, kPackets - 1>(rows, count, strip, column, out, stride);
}

/// Starts the products of sparse rows with their rare features; does nothing for dense rows.
/// Posting lists are too short for loops of their own to be predicted, so they are first laid end
/// to end, a fixed number of entries at a time.
template <class T>
void start_products(const Row<T>* rows, Index count, const Panels<T>& panels, T* out,
                    Index stride) {
  using S = Simd<T>;
  const Postings<T> rare = panels.rare;
  if (count == 0 || rows[0].columns == nullptr) return;
  constexpr Index kQueue = 1024, kRun = kPostingRun;
  T terms[kQueue + kMaxKernelBatch + kRun];
  std::uint16_t targets[kQueue + kMaxKernelBatch + kRun];
  for (Index r = 0; r < count; ++r, out += stride) {
    for (Index j = 0; j < padded<T>(panels.count); j += S::kLanes) S::store(out + j, S::all(0));
    const Row<T> row = rows[r];
    for (Index k = row.common; k < row.size;) {
      Index queued = 0;
      for (; k < row.size && queued < kQueue; ++k) {
        const std::int32_t* list = rare.starts + rare.list_of[row.columns[k]];
        const Index first = list[0], size = list[1] - first;
        const auto value = S::all(row.values[k]);
        Index i = 0;
        do {
          std::memcpy(targets + queued + i, rare.rows + first + i, kRun * sizeof *targets);
          for (Index j = 0; j < kRun; j += S::kLanes) {
            S::store(terms + queued + i + j, pmul(value, S::load(rare.values + first + i + j)));
          }
          i += kRun;
        } while (i < size);
        queued += size;
      }
      LDFCORE_UNROLL for (Index i = 0; i < queued; ++i) out[targets[i]] += terms[i];
    }
  }
}

/// Follows start_products().
template <class T>
void strip_product(const Row<T>* rows, Index count, Index step, const Panels<T>& panels,
                   const Strip<T>& strip, T* out, Index stride, bool add) {
  if (count > 0 && rows[0].columns != nullptr)
    return sparse_strip(rows, count, strip, 0, out, stride);
  constexpr Index kDepth = 1024;  // So much of a panel stays in L2 while the rows pass.
  for (Index begin = 0; begin < panels.depth; begin += kDepth) {
    dense_strip(rows, count, step, begin, smaller(begin + kDepth, panels.depth), strip, 0, out,
                stride, add || begin > 0);
  }
}

template <class T>
void product(const Row<T>* rows, Index count, Index step, const Panels<T>& panels, T* out,
             Index stride, bool add) {
  start_products(rows, count, panels, out, stride);
  for (Index first = 0; first < panels.count; first += panels.width) {
    strip_product(rows, count, step, panels, strip_at(panels, first), out + first, stride, add);
  }
}

template <class T>
void combine(const T* const* vectors, const double* weights, Index count, Index begin, Index end,
             double* __restrict out) {
  Index j = 0;
  for (; j + 4 <= count; j += 4) {
    const T *a = vectors[j], *b = vectors[j + 1], *c = vectors[j + 2], *d = vectors[j + 3];
    const T wa = T(weights[j]), wb = T(weights[j + 1]);
    const T wc = T(weights[j + 2]), wd = T(weights[j + 3]);
    for (Index i = begin; i < end; ++i) out[i] += (wa * a[i] + wb * b[i]) + (wc * c[i] + wd * d[i]);
  }
  for (; j < count; ++j) {
    const T* a = vectors[j];
    const double weight = weights[j];
    for (Index i = begin; i < end; ++i) out[i] += weight * a[i];
  }
}

}  // namespace
}  // namespace ldfcore::compute
