// The symmetric eigenproblem, by Householder reduction to tridiagonal form (Golub and Van Loan,
// section 8.3). Eigen's solver could be neither interrupted nor dispatched.
#include <Eigen/Core>
#include <Eigen/Householder>
#include <algorithm>

#include "core/decompositions.h"
#include "core/padded_matrix.h"

namespace ldfcore {
namespace {

/// A = QTQ', where Q is the product of the reflections I - factors[k] vv'.
class Tridiagonal {
 public:
  /// Of a / scale.
  Tridiagonal(const Matrix& a, double scale, Context& context)
      : size_(a.rows),
        work_(round_up(size_, 8), round_up(size_, 8)),
        factors_(size_),
        diagonal_(size_),
        beside_(size_) {
    for (Index i = 0; i < size_; ++i) {
      const Index rest = size_ - i / 8 * 8;
      work_.vector(i).segment(size_ - rest, rest) = row_of(a, i).tail(rest) / scale;
    }
    // A reflection makes the rest A - vw' - wv'. That is put off until the next one reads it.
    Vector v = Vector::Zero(work_.cols), w = v, next = v;
    for (Index k = 0; k < size_; ++k) {
      context.monitor().checkpoint();
      next = work_.vector(k) - v[k] * w - w[k] * v;
      diagonal_[k] = next[k];
      if (k + 1 == size_) break;
      next.head(k + 1).setZero();
      next.segment(k + 1, size_ - k - 1).makeHouseholderInPlace(factors_[k], beside_[k]);
      next[k + 1] = 1;
      v[k] = w[k] = 0;
      w = factors_[k] * update_and_multiply(k + 1, v, w, next, context);
      w.head(k + 1).setZero();
      w -= factors_[k] / 2 * w.dot(next) * next;
      work_.vector(k) = v = next;
    }
  }

  Spectrum spectrum(Context& context) const {
    const Spectrum inner = tridiagonal_spectrum(diagonal_, beside_, context);
    std::vector<RowId> order = all_rows(size_);
    std::stable_sort(order.begin(), order.end(),
                     [&](RowId i, RowId j) { return inner.values[i] > inner.values[j]; });
    const std::vector<PaddedMatrix> groups = group_reflections(context);
    Spectrum out{inner.values(order), Matrix(size_, size_)};
    context.parallel_ranges(
        size_, double(size_ * size_) / 16, 48, [&](Index begin, Index end, int) {
          const Index height = end - begin;
          const PaddedMatrix rows(height, size_);
          for (Index i = 0; i < height; ++i)
            rows.vector(i) = row_of(inner.vectors, order[begin + i]);
          for (Index g = length(groups) - 1; g >= 0; --g) {
            const Index first = g * kGroup;
            const Block tails = rows.part(0, first, height, size_ - first);
            const PaddedMatrix amounts(height, groups[g].cols);
            add_product(tails, groups[g], amounts);
            add_product(amounts, work_.part(first, first, amounts.cols, tails.cols), tails);
          }
          for (Index i = 0; i < height; ++i) row_of(out.vectors, begin + i) = rows.vector(i);
        });
    return out;
  }

 private:
  static constexpr Index kGroup = 32;

  /// A -= vw' + wv' on the rows from `first` on, and then the product of A and u.
  Vector update_and_multiply(Index first, const Vector& v, const Vector& w, const Vector& u,
                             Context& context) const {
    const Index top = first / 8, bands = work_.rows / 8 - top;
    return sum_in_parts(
        bands, 12 * double(bands), work_.cols, context, [&](Index begin, Index end, double* sum) {
          for (Index k = begin; k < end; ++k) {
            // Long and short bands alternate, so that parts take equally long.
            const Index band = top + (k % 2 == 0 ? k / 2 : bands - 1 - k / 2);
            compute::vector_routines().reflect_band(work_.values, work_.stride, 8 * band,
                                                    work_.cols, v.data(), w.data(), u.data(), sum);
          }
        });
  }

  /// A group of reflections, last first, adds (u . z_j) v_j to a row u for each of its j, where
  /// z_j = -factor_j (v_j + sum_{i > j} (v_j . v_i) z_i). Returns the z of each group as columns.
  std::vector<PaddedMatrix> group_reflections(Context& context) const {
    std::vector<PaddedMatrix> groups;
    for (Index first = 0; first + 1 < size_; first += kGroup)
      groups.emplace_back(size_ - first, std::min(kGroup, size_ - 1 - first));
    context.parallel_for(length(groups), 3 * double(size_ * size_), [&](Index g, int) {
      const PaddedMatrix& columns = groups[g];
      const Index first = g * kGroup, count = columns.cols;
      const Block v = work_.part(first, first, count, columns.rows);
      for (Index j = 0; j < count; ++j) {
        for (Index k = 0; k < v.cols; ++k) columns.row(k)[j] = v.row(j)[k];
      }
      const PaddedMatrix overlaps(count, count), z(count, v.cols);
      add_product(v, columns, overlaps);
      for (Index j = count - 1; j >= 0; --j) {
        std::copy_n(v.row(j), v.cols, z.row(j));
        add_product(overlaps.part(j, j + 1, 1, count - j - 1),
                    z.part(j + 1, 0, count - j - 1, z.cols), z.part(j, 0, 1, z.cols));
        z.vector(j) *= -factors_[first + j];
        for (Index k = 0; k < v.cols; ++k) columns.row(k)[j] = z.row(j)[k];
      }
    });
    return groups;
  }

  Index size_;
  /// The upper triangle of A in blocks of 8 x 8; row k ends as the v of reflection k.
  PaddedMatrix work_;
  Vector factors_, diagonal_, beside_;
};

}  // namespace

Spectrum symmetric_spectrum(Matrix a, Context& context) {
  const double largest = map(a).cwiseAbs().maxCoeff(), scale = largest > 0 ? largest : 1;
  require(map(a).allFinite(), "a matrix overflows; scale the data down");
  const Tridiagonal tridiagonal(a, scale, context);
  a = {};
  Spectrum spectrum = tridiagonal.spectrum(context);
  spectrum.values *= scale;
  return spectrum;
}

}  // namespace ldfcore
