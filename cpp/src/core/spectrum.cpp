// The symmetric eigenproblem: Householder reduction, then implicit QR steps with Wilkinson's shift
// (Golub and Van Loan, section 8.3). Eigen's solver could be neither interrupted nor dispatched.
#include <Eigen/Core>
#include <Eigen/Householder>
#include <algorithm>

#include "core/decompositions.h"
#include "core/design.h"

namespace ldfcore {
namespace {

DoubleRow tail_of(const Matrix& m, Index row, Index first) {
  return {m.row(row) + first, nullptr, std::int32_t(m.cols - first), 0, 0};
}

/// A = QTQ', where Q is the product of the reflections I - factors[k] v v', and v is row k of
/// `reflections` from column k + 1 on.
struct Tridiagonal {
  Tridiagonal(Matrix a, Context& context)
      : reflections(std::move(a)),
        factors(reflections.rows),
        diagonal(reflections.rows),
        beside(reflections.rows) {
    const Index n = reflections.rows;
    for (Index k = 0; k < n; ++k) {
      context.monitor().checkpoint();
      diagonal[k] = reflections(k, k);
      if (k + 1 == n) break;
      Eigen::Map<Vector> v(&reflections(k, k + 1), n - k - 1);
      v.makeHouseholderInPlace(factors[k], beside[k]);
      v[0] = 1;
      if (factors[k] != 0) reflect_rest(k + 1, v, factors[k], context);
    }
  }

  /// HAH = A - vw' - wv', on the rows and columns from `first` on.
  void reflect_rest(Index first, const Vector& v, double factor, Context& context) {
    Vector w(v.size());
    context.parallel_ranges(v.size(), double(v.size()) / 2, 8, [&](Index begin, Index end, int) {
      for (Index i = begin; i < end; ++i) {
        const DoubleRow row = tail_of(reflections, first + i, first);
        compute::vector_routines().dots(&row, 1, 0, nullptr, v.data(), &w[i]);
      }
    });
    w *= factor;
    w -= factor / 2 * w.dot(v) * v;
    context.parallel_ranges(v.size(), double(v.size()) / 2, 8, [&](Index begin, Index end, int) {
      const double* vectors[] = {w.data(), v.data()};
      for (Index i = begin; i < end; ++i) {
        const double weights[] = {-v[i], -w[i]};
        compute::routines<double>().combine(vectors, weights, 2, 0, v.size(),
                                            &reflections(first + i, first));
      }
    });
  }

  /// Replaces each row u by Qu.
  void to_original_basis(Matrix& rows, Context& context) const {
    const auto& routines = compute::vector_routines();
    context.parallel_ranges(rows.rows, double(rows.cols * rows.cols) / 4, 8,
                            [&](Index begin, Index end, int) {
                              for (Index k = rows.cols - 2; k >= 0; --k) {
                                const DoubleRow v = tail_of(reflections, k, k + 1);
                                for (Index i = begin; i < end; ++i) {
                                  double along = 0;
                                  routines.dots(&v, 1, 0, nullptr, &rows(i, k + 1), &along);
                                  along *= -factors[k];
                                  routines.add_rows(&v, 1, nullptr, &along, &rows(i, k + 1));
                                }
                              }
                            });
  }

  Matrix reflections;
  Vector factors, diagonal, beside;
};

/// The identity under a stream of plane rotations. It is held as slabs of columns, each of which
/// takes many rotations at a time while it is in cache.
class RotatedIdentity {
 public:
  RotatedIdentity(Index side, Context& context)
      : side_(side),
        slabs_((side + kWidth - 1) / kWidth),
        values_(slabs_ * side * kWidth),
        context_(context) {
    std::fill_n(values_.data(), slabs_ * side * kWidth, 0.0);
    for (Index i = 0; i < side; ++i) at(i, i) = 1;
  }

  void rotate(const compute::Rotation& rotation) {
    pending_.push_back(rotation);
    if (pending_.size() == 16384) flush();
  }

  Matrix rows(const std::vector<RowId>& order) {
    flush();
    Matrix out(side_, side_);
    for (Index i = 0; i < side_; ++i) {
      for (Index j = 0; j < side_; ++j) out(i, j) = at(order[i], j);
    }
    return out;
  }

 private:
  static constexpr Index kWidth = compute::kDensePanelWidth<double>;

  double& at(Index i, Index j) {
    return values_.data()[(j / kWidth * side_ + i) * kWidth + j % kWidth];
  }

  void flush() {
    context_.monitor().checkpoint();
    context_.parallel_for(slabs_, 15 * double(slabs_ * length(pending_)), [&](Index slab, int) {
      compute::vector_routines().rotate(pending_.data(), length(pending_), &at(0, slab * kWidth));
    });
    pending_.clear();
  }

  Index side_, slabs_;
  Buffer<double> values_;
  Context& context_;
  std::vector<compute::Rotation> pending_;
};

/// One implicit QR step on rows first to last, chasing the bulge down.
void qr_step(Vector& d, Vector& e, Index first, Index last, RotatedIdentity& vectors) {
  const double half = (d[last - 1] - d[last]) / 2, corner = e[last - 1];
  const double shift =
      d[last] - corner * corner / (half + std::copysign(std::hypot(half, corner), half));
  double x = d[first] - shift, z = e[first];
  for (Index k = first; k < last; ++k) {
    const double radius = std::sqrt(x * x + z * z);
    const double c = radius > 0 ? x / radius : 1, s = radius > 0 ? z / radius : 0;
    if (k > first) e[k - 1] = radius;
    const double upper = c * d[k] + s * e[k], lower = c * e[k] + s * d[k + 1],
                 trace = d[k] + d[k + 1];
    d[k] = c * upper + s * lower;
    d[k + 1] = trace - d[k];
    x = e[k] = c * lower - s * upper;
    if (k + 1 < last) z = s * e[k + 1], e[k + 1] *= c;
    vectors.rotate({k, c, s});
  }
}

}  // namespace

Spectrum symmetric_spectrum(const Matrix& a, Context& context) {
  const double largest = map(a).cwiseAbs().maxCoeff(), scale = largest > 0 ? largest : 1;
  require(map(a).allFinite(), "a matrix overflows; scale the data down");
  Tridiagonal t(to_matrix(map(a) / scale), context);
  Vector& d = t.diagonal;
  RotatedIdentity vectors(a.rows, context);
  const auto splits_at = [&](Index k) {
    return std::abs(t.beside[k]) <= kEpsilon * (std::abs(d[k]) + std::abs(d[k + 1]) + 1e-15);
  };
  for (Index last = a.rows - 1, steps = 0; last > 0;) {
    Index first = last;
    while (first > 0 && !splits_at(first - 1)) --first;
    if (first > 0) t.beside[first - 1] = 0;
    require(++steps <= 50 * a.rows, "the eigenvalues did not converge");
    if (first == last) {
      --last;
    } else {
      qr_step(d, t.beside, first, last, vectors);
    }
  }
  std::vector<RowId> order = all_rows(a.rows);
  std::stable_sort(order.begin(), order.end(), [&](RowId i, RowId j) { return d[i] > d[j]; });
  Spectrum spectrum{scale * d(order), vectors.rows(order)};
  t.to_original_basis(spectrum.vectors, context);
  return spectrum;
}

}  // namespace ldfcore
