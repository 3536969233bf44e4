// Rows against one vector, in double precision. A dense row may have a centre subtracted first.
#pragma once

#include "compute/packet.h"

namespace ldfcore::compute {
namespace {

using Wide = Simd<double>;

EIGEN_ALWAYS_INLINE void prefetch_row(const Row<double>& row) {
  const Index head = smaller(row.size, 128);
  for (Index k = 0; k < head; k += kLine<double>) Eigen::internal::prefetch(row.values + k);
  if (row.columns == nullptr) return;
  for (Index k = 0; k < head; k += 2 * kLine<double>) Eigen::internal::prefetch(row.columns + k);
}

template <bool kCentred>
EIGEN_ALWAYS_INLINE double dense_dot(const double* x, const double* centre, const double* w,
                                     Index size) {
  const auto centred = [&](Index k) {
    return kCentred ? psub(Wide::load(x + k), Wide::load(centre + k)) : Wide::load(x + k);
  };
  Wide::Packet sums[4] = {Wide::all(0), Wide::all(0), Wide::all(0), Wide::all(0)};
  Index k = 0;
  for (; k + 4 * Wide::kLanes <= size; k += 4 * Wide::kLanes) {
    LDFCORE_UNROLL for (int p = 0; p < 4; ++p) {
      const Index at = k + p * Wide::kLanes;
      sums[p] = pmadd(centred(at), Wide::load(w + at), sums[p]);
    }
  }
  for (; k + Wide::kLanes <= size; k += Wide::kLanes)
    sums[0] = pmadd(centred(k), Wide::load(w + k), sums[0]);
  double rest = 0;
  for (Index left = (size - k) % Wide::kLanes; left > 0; --left, ++k) {
    rest += (kCentred ? x[k] - centre[k] : x[k]) * w[k];
  }
  return predux(padd(padd(sums[0], sums[1]), padd(sums[2], sums[3]))) + rest;
}

EIGEN_ALWAYS_INLINE double sparse_dot(const Row<double>& row, const double* w) {
  double even = 0, odd = 0;
  Index k = 0;
  for (; k + 2 <= row.size; k += 2) {
    even += row.values[k] * w[row.columns[k]];
    odd += row.values[k + 1] * w[row.columns[k + 1]];
  }
  return even + odd + (k < row.size ? row.values[k] * w[row.columns[k]] : 0);
}

void dots(const Row<double>* rows, Index count, Index ahead, const double* centre, const double* w,
          double* out) {
  constexpr Index kLead = 4;
  for (Index i = 0; i < count; ++i) {
    if (i + kLead < count + ahead) prefetch_row(rows[i + kLead]);
    const Row<double>& row = rows[i];
    if (row.columns != nullptr) {
      out[i] = sparse_dot(row, w);
    } else {
      out[i] = centre == nullptr ? dense_dot<false>(row.values, centre, w, row.size)
                                 : dense_dot<true>(row.values, centre, w, row.size);
    }
  }
}

void add_rows(const Row<double>* rows, Index count, const double* centre, const double* factors,
              double* __restrict out) {
  for (Index i = 0; i < count; ++i) {
    if (i + 4 < count) prefetch_row(rows[i + 4]);
    const Row<double> row = rows[i];
    const double factor = factors[i];
    if (row.columns != nullptr) {
      for (Index k = 0; k < row.size; ++k) out[row.columns[k]] += factor * row.values[k];
    } else if (centre == nullptr) {
      for (Index k = 0; k < row.size; ++k) out[k] += factor * row.values[k];
    } else {
      for (Index k = 0; k < row.size; ++k) out[k] += factor * (row.values[k] - centre[k]);
    }
  }
}

void pack_row(const double* values, const double* centre, double factor, Index size,
              Index panel_size, double* line) {
  constexpr Index kWidth = kDensePanelWidth<double>;
  for (Index first = 0; first < size; first += kWidth, line += panel_size) {
    const Index count = smaller(kWidth, size - first);
    Index j = 0;
    for (; j + Wide::kLanes <= count; j += Wide::kLanes) {
      const auto value = Wide::load(values + first + j);
      Wide::store(line + j,
                  pmul(Wide::all(factor),
                       centre == nullptr ? value : psub(value, Wide::load(centre + first + j))));
    }
    for (Index k = j; k < padded<double>(count); k += Wide::kLanes)
      Wide::store(line + k, Wide::all(0));
    for (Index left = (count - j) % Wide::kLanes; left > 0; --left, ++j) {
      line[j] = factor * (values[first + j] - (centre == nullptr ? 0 : centre[first + j]));
    }
  }
}

void rotate(const Rotation* rotations, Index count, double* rows) {
  constexpr Index kWidth = kDensePanelWidth<double>;
  for (Index k = 0; k < count; ++k) {
    const auto cosine = Wide::all(rotations[k].cosine), sine = Wide::all(rotations[k].sine);
    double* first = rows + rotations[k].row * kWidth;
    LDFCORE_UNROLL for (Index j = 0; j < kWidth; j += Wide::kLanes) {
      const auto u = Wide::load(first + j), v = Wide::load(first + kWidth + j);
      Wide::store(first + j, pmadd(cosine, u, pmul(sine, v)));
      Wide::store(first + kWidth + j, psub(pmul(cosine, v), pmul(sine, u)));
    }
  }
}

void widen(const float* from, Index size, double* __restrict to) {
  for (Index k = 0; k < size; ++k) to[k] = from[k];
}

}  // namespace
}  // namespace ldfcore::compute
