// Kernel values, made from each tile of dot products while it is still in L1.
#pragma once

#include "compute/product.h"

namespace ldfcore::compute {
namespace {

constexpr double kLog2E = 1.4426950408889634;
constexpr Index kTileRows = 24;

template <class T>
T squared_distance(const Row<T>& x, const Row<T>& z) {
  T sum = 0;
  for (std::int32_t i = 0, j = 0; i < x.size || j < z.size;) {
    const auto column = [](const Row<T>& row, std::int32_t k) {
      if (k == row.size) return INT32_MAX;
      return row.columns == nullptr ? k : row.columns[k];
    };
    const std::int32_t in_x = column(x, i), in_z = column(z, j);
    const T difference = (in_x <= in_z ? x.values[i++] : 0) - (in_z <= in_x ? z.values[j++] : 0);
    sum += difference * difference;
  }
  return sum;
}

/// Replaces each dot product by the squared distance, without cancellation where that matters.
template <class T>
void dots_to_distances(double gamma, const Row<T>* rows, Index count, const Row<T>* packed,
                       Index packed_count, T* tile, Index stride) {
  for (Index r = 0; r < count; ++r) {
    for (Index j = 0; j < packed_count; ++j) {
      T& value = tile[r * stride + j];
      const T norms = rows[r].squared_norm + packed[j].squared_norm;
      value = norms - 2 * value;
      const bool cancels = gamma * norms > 1e3;
      const bool close = gamma * (value - 1e-12 * norms) < 40;
      if (cancels && close) value = squared_distance(rows[r], packed[j]);
    }
  }
}

/// Calls visit(formula), where formula(dot, sum of both squared norms) gives kernel values.
template <class T, class Visit>
void with_formula(const KernelTerms& kernel, const Visit& visit) {
  using S = Simd<T>;
  using Packet = typename S::Packet;
  const Packet gamma = S::all(T(kernel.gamma));
  const Packet coef0 = S::all(T(kernel.coef0));
  switch (kernel.formula) {
    case Formula::linear:
      return visit([](const Packet& dot, const Packet&) { return dot; });
    case Formula::polynomial:
      return visit([=, degree = kernel.degree](const Packet& dot, const Packet&) {
        Packet base = pmadd(gamma, dot, coef0);
        Packet power = degree % 2 == 1 ? base : S::all(1);
        for (int rest = degree / 2; rest > 0; rest /= 2) {
          base = pmul(base, base);
          if (rest % 2 == 1) power = pmul(power, base);
        }
        return power;
      });
    case Formula::gaussian: {
      const Packet rate = S::all(T(-kernel.gamma * kLog2E));
      if (kernel.subtract_close_rows) {
        return visit(
            [=](const Packet& distance, const Packet&) { return S::decay(pmul(rate, distance)); });
      }
      return visit([=](const Packet& dot, const Packet& norms) {
        return S::decay(pmul(rate, pmadd(S::all(-2), dot, norms)));
      });
    }
    case Formula::sigmoid:
      // tanh u = sign(u) (1 - e) / (1 + e) with e = exp(-2 |u|)
      return visit([=](const Packet& dot, const Packet&) {
        const Packet u = pmadd(gamma, dot, coef0);
        const Packet size = Eigen::internal::pabs(u);
        const Packet e = S::decay(pmul(S::all(T(-2 * kLog2E)), size));
        const Packet value = pdiv(psub(S::all(1), e), padd(S::all(1), e));
        return Eigen::internal::pxor(value, Eigen::internal::pxor(u, size));
      });
  }
}

/// Fills `tile` with what with_formula expects for the panel that starts at packed row `first`,
/// and returns its padded width.
template <class T>
Index fill_tile(const KernelTerms& kernel, const Row<T>* rows, Index count, const Panels<T>& panels,
                Index first, T* tile, Index stride) {
  const Strip<T> strip = strip_at(panels, first);
  strip_product(rows, count, 1, panels, strip, tile, stride, false);
  if (kernel.subtract_close_rows) {
    dots_to_distances(kernel.gamma, rows, count, panels.rows + first,
                      smaller(panels.width, panels.count - first), tile, stride);
  }
  return strip.width;
}

template <class T>
void kernel_block(const KernelTerms& kernel, const Row<T>* rows, Index count,
                  const Panels<T>& panels, T* out, Index stride) {
  using S = Simd<T>;
  with_formula<T>(kernel, [&](const auto formula) {
    for (Index top = 0; top < count; top += kTileRows) {
      const Index height = smaller(kTileRows, count - top);
      start_products(rows + top, height, panels, out + top * stride, stride);
      for (Index first = 0; first < panels.count; first += panels.width) {
        const T* norms = panels.squared_norms + first;
        T* tile = out + top * stride + first;
        const Index width = fill_tile(kernel, rows + top, height, panels, first, tile, stride);
        for (Index r = 0; r < height; ++r, tile += stride) {
          const auto norm = S::all(rows[top + r].squared_norm);
          for (Index j = 0; j < width; j += S::kLanes) {
            S::store(tile + j, formula(S::load(tile + j), padd(norm, S::load(norms + j))));
          }
        }
      }
    }
  });
}

void kernel_of_dots(const KernelTerms& kernel, const double* dots, double own_norm,
                    const double* norms, Index count, double* out) {
  using S = Simd<double>;
  with_formula<double>(kernel, [&](const auto formula) {
    for (Index j = 0; j < count; j += S::kLanes)
      S::store(out + j, formula(S::load(dots + j), padd(S::all(own_norm), S::load(norms + j))));
  });
}

template <class T>
void kernel_sums(const KernelTerms& kernel, const Row<T>* rows, Index count,
                 const Panels<T>& panels, const T* weights, double* out) {
  using S = Simd<T>;
  constexpr Index kStride = kMaxKernelBatch + kLine<T>;  // An odd number of lines spreads over L1.
  alignas(64) T tiles[kTileRows * kStride];
  const bool sparse = panels.rare.list_of != nullptr;
  with_formula<T>(kernel, [&](const auto formula) {
    for (Index top = 0; top < count; top += kTileRows) {
      const Index height = smaller(kTileRows, count - top);
      typename S::Packet sums[kTileRows];
      for (auto& sum : sums) sum = S::all(0);
      start_products(rows + top, height, panels, tiles, kStride);
      for (Index first = 0; first < panels.count; first += panels.width) {
        T* tile = tiles + (sparse ? first : 0);
        const Index width = fill_tile(kernel, rows + top, height, panels, first, tile, kStride);
        // Rows innermost: their exponentials are independent, so they overlap in the pipeline.
        for (Index j = 0; j < width; j += S::kLanes) {
          const auto norms = S::load(panels.squared_norms + first + j);
          const auto weight = S::load(weights + first + j);
          for (Index r = 0; r < height; ++r) {
            const auto both = padd(S::all(rows[top + r].squared_norm), norms);
            sums[r] = pmadd(weight, formula(S::load(tile + r * kStride + j), both), sums[r]);
          }
        }
      }
      for (Index r = 0; r < height; ++r) out[top + r] += predux(sums[r]);
    }
  });
}

}  // namespace
}  // namespace ldfcore::compute
