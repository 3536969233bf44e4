// Rows against one vector, in double precision. A dense row may have a centre subtracted first.
#pragma once

#include "compute/packet.h"

namespace ldfcore::compute {
namespace {

using Wide = Simd<double>;

/// From position 8 - k on, it masks k values that have been counted already.
constexpr double kIsNew[16] = {0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1};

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
  if (size < Wide::kLanes) {
    double sum = 0;
    LDFCORE_UNROLL for (Index k = 0; k < Wide::kLanes - 1; ++k) {
      if (k < size) sum += (kCentred ? x[k] - centre[k] : x[k]) * w[k];
    }
    return sum;
  }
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
  // The last packet overlaps those before it.
  if (k < size) {
    const Index at = size - Wide::kLanes;
    sums[1] =
        pmadd(pmul(centred(at), Wide::load(kIsNew + 8 - (k - at))), Wide::load(w + at), sums[1]);
  }
  return predux(padd(padd(sums[0], sums[1]), padd(sums[2], sums[3])));
}

/// Four entries at a time. The last four overlap those before, which spares a loop that the
/// processor could not predict.
EIGEN_ALWAYS_INLINE double sparse_dot(const Row<double>& row, const double* w) {
  const auto term = [&](Index k) { return row.values[k] * w[row.columns[k]]; };
  double a = 0, b = 0, c = 0, d = 0;
  const Index last = row.size - 4;
  if (last < 0) {
    for (Index k = 0; k < row.size; ++k) a += term(k);
    return a;
  }
  Index k = 0;
  for (; k < last; k += 4) a += term(k), b += term(k + 1), c += term(k + 2), d += term(k + 3);
  const double* is_new = kIsNew + 8 - (k - last);
  return ((a + is_new[0] * term(last)) + (b + is_new[1] * term(last + 1))) +
         ((c + is_new[2] * term(last + 2)) + (d + term(last + 3)));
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

void reflect_band(double* a, Index stride, Index top, Index size, const double* v, const double* w,
                  const double* u, double* out) {
  constexpr int kRows = Wide::kRegisters / 8;
  for (Index i = top; i < top + 8; i += kRows) {
    Wide::Packet own_v[kRows], own_w[kRows], own_u[kRows], sums[kRows];
    LDFCORE_UNROLL for (int r = 0; r < kRows; ++r) {
      own_v[r] = Wide::all(-v[i + r]), own_w[r] = Wide::all(-w[i + r]);
      own_u[r] = Wide::all(u[i + r]), sums[r] = Wide::all(0);
    }
    for (Index j = top; j < size; j += Wide::kLanes) {
      const auto vj = Wide::load(v + j), wj = Wide::load(w + j), uj = Wide::load(u + j);
      auto mirrored = Wide::load(out + j);
      LDFCORE_UNROLL for (int r = 0; r < kRows; ++r) {
        double* at = a + (i + r) * stride + j;
        const auto value = pmadd(own_v[r], wj, pmadd(own_w[r], vj, Wide::load(at)));
        Wide::store(at, value);
        sums[r] = pmadd(value, uj, sums[r]);
        mirrored = pmadd(value, own_u[r], mirrored);
      }
      if (j >= top + 8) Wide::store(out + j, mirrored);
    }
    LDFCORE_UNROLL for (int r = 0; r < kRows; ++r) out[i + r] += predux(sums[r]);
  }
}

void widen(const float* from, Index size, double* __restrict to) {
  for (Index k = 0; k < size; ++k) to[k] = from[k];
}

}  // namespace
}  // namespace ldfcore::compute
