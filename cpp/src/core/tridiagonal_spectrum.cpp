// Divide and conquer (Cuppen 1981), with the stable eigenvectors of Gu and Eisenstat (1995).
#include <algorithm>
#include <utility>

#include "core/decompositions.h"
#include "core/padded_matrix.h"

namespace ldfcore {
namespace {

using Eigen::ArrayXd;

/// The eigenproblem of diag(poles) + rho zz', for poles that ascend strictly and a unit z without
/// zeros. Each root is held as an offset from its nearer pole, which keeps its gaps accurate.
class RankOneUpdate {
 public:
  RankOneUpdate(ArrayXd poles, ArrayXd z, double rho, Context& context)
      : poles_(std::move(poles)), z_(std::move(z)), origins_(z_.size()), offsets_(z_.size()) {
    const Index size = z_.size();
    const ArrayXd weights = rho * z_.square();
    context.parallel_ranges(size, 200 + 12 * double(size), 1, [&](Index begin, Index end, int) {
      ArrayXd inverses(size);
      for (Index i = begin; i < end; ++i) find_root(i, weights, inverses);
    });
    // The z for which these roots are exact, up to scale, gives orthogonal vectors.
    context.parallel_ranges(size, 2 * double(size), 1, [&](Index begin, Index end, int) {
      for (Index j = begin; j < end; ++j) {
        const auto gaps = origins_ - poles_[j] + offsets_;
        const auto ratios = gaps / (poles_ - poles_[j]);
        const double square = gaps[j] * ratios.head(j).prod() * ratios.tail(size - j - 1).prod();
        z_[j] = std::copysign(std::sqrt(square), z_[j]);
      }
    });
  }

  double value(Index i) const { return origins_[i] + offsets_[i]; }
  Vector vector(Index i) const {
    Vector out = z_ / (poles_ - origins_[i] - offsets_[i]);
    return out *= 1 / out.norm();
  }

 private:
  /// Solves f = 1 + sum weights / (poles - x) = 0 above pole i. Each step goes to the zero of a
  /// function with only the two poles around the root, and f's value and slope (Li 1993).
  void find_root(Index i, const ArrayXd& weights, ArrayXd& inverses) {
    const Index above = weights.size() - i - 1;
    const double width = above > 0 ? poles_[i + 1] - poles_[i] : 2 * weights.sum();
    double origin = poles_[i], low = 0, high = width, x = width / 2;
    for (int step = 0; step < 200; ++step) {
      inverses = (poles_ - origin - x).inverse();
      const auto terms = weights * inverses;
      const double left = terms.head(i + 1).sum(), right = terms.tail(above).sum(),
                   left_slope = (terms * inverses).head(i + 1).sum(),
                   right_slope = (terms * inverses).tail(above).sum(), f = 1 + left + right;
      if (step == 0 && f < 0 && above > 0) origin = poles_[i + 1], x -= width, high = 0;
      if (std::abs(f) <= 4 * kEpsilon * (1 + right - left)) break;
      (f < 0 ? low : high) = x;
      // c + s / (p - x) + t / (q - x), where p or q is 0.
      const double p = poles_[i] - origin, q = p + width, s = left_slope * (p - x) * (p - x),
                   t = right_slope * (q - x) * (q - x),
                   c = f - left_slope * (p - x) - right_slope * (q - x);
      const double a = c * (p + q) + s + t, b = s * q + t * p,
                   root = std::sqrt(std::abs(a * a - 4 * b * c));
      const double next = a > 0 ? 2 * b / (a + root) : (a - root) / (2 * c);
      if (std::abs(next - x) <= 2 * kEpsilon * std::abs(x)) break;
      x = low < next && next < high ? next : (low + high) / 2;
    }
    origins_[i] = origin;
    offsets_[i] = x;
  }

  ArrayXd poles_, z_, origins_, offsets_;
};

/// Solves diagonal blocks in place: each gets its eigenvalues and, as rows, its eigenvectors.
class DivideAndConquer {
 public:
  DivideAndConquer(Spectrum& spectrum, const Vector& beside, Context& context)
      : values_(spectrum.values), vectors_(spectrum.vectors), beside_(beside), context_(context) {}

  /// T = diag(T1, T2) + |e| uu', where u is 1 at the end of T1 and sign(e) at the start of T2.
  void solve(Index first, Index size) {
    if (size == 1) {
      vectors_(first, first) = 1;
      return;
    }
    const Index half = size / 2;
    values_.segment(first + half - 1, 2).array() -= std::abs(beside_[first + half - 1]);
    // The halves of a large block each keep all threads busy.
    context_.parallel_for(2, size > 1024 ? 0 : 20 * double(size * size), [&](Index side, int) {
      solve(first + side * half, side == 0 ? half : size - half);
    });
    merge(first, half, size);
  }

 private:
  /// An eigenvector of the halves.
  struct Term {
    Index row;
    double z;
    int reach;  // It is nonzero in the first half (-1), both (0) or the second (1).
  };

  void merge(Index first, Index half, Index size) {
    const double coupling = beside_[first + half - 1], rho = 2 * std::abs(coupling);
    std::vector<Term> terms;
    for (Index row = first; row < first + size; ++row) {
      const double z = vectors_(row, first + half - 1) +
                       std::copysign(1.0, coupling) * vectors_(row, first + half);
      terms.push_back({row, z * std::sqrt(0.5), row < first + half ? -1 : 1});
    }
    std::sort(terms.begin(), terms.end(), [&](const Term& a, const Term& b) {
      return std::pair(values_[a.row], a.row) < std::pair(values_[b.row], b.row);
    });
    terms = deflate(terms, rho, first, size);
    if (terms.empty()) return;
    ArrayXd poles(length(terms)), z(length(terms));
    for (Index k = 0; k < z.size(); ++k) poles[k] = values_[terms[k].row], z[k] = terms[k].z;
    combine(terms, RankOneUpdate(std::move(poles), std::move(z), rho, context_), first, half, size);
  }

  /// Leaves out what the update does not change: terms with a negligible z, and one of any two with
  /// equal values, once a rotation has made its z zero.
  std::vector<Term> deflate(const std::vector<Term>& terms, double rho, Index first, Index size) {
    const double largest = values_.segment(first, size).cwiseAbs().maxCoeff();
    const double tolerance = 4 * kEpsilon * std::max({largest, rho, 1e-30});
    std::vector<Term> kept;
    for (const Term& term : terms) {
      if (rho * std::abs(term.z) <= tolerance) continue;
      kept.push_back(term);
      if (kept.size() == 1) continue;
      const Term other = kept[kept.size() - 2];
      const double radius = std::sqrt(term.z * term.z + other.z * other.z), c = term.z / radius,
                   s = other.z / radius, gap = values_[term.row] - values_[other.row];
      if (std::abs(gap * c * s) > tolerance) continue;
      double *u = &vectors_(other.row, first), *v = &vectors_(term.row, first);
      for (Index j = 0; j < size; ++j)
        v[j] = c * v[j] + s * std::exchange(u[j], c * u[j] - s * v[j]);
      values_[other.row] += s * s * gap;
      values_[term.row] -= s * s * gap;
      kept.pop_back();
      kept.back() = {term.row, radius, term.reach == other.reach ? term.reach : 0};
    }
    return kept;
  }

  /// Replaces the terms' vectors by the update's mixes of them. Ordered by reach, each half of the
  /// columns needs only a run of them.
  void combine(const std::vector<Term>& terms, const RankOneUpdate& update, Index first, Index half,
               Index size) {
    const Index count = length(terms);
    std::vector<RowId> order = all_rows(count);
    const auto reaches = [&](int reach) {
      return [&, reach](RowId k) { return terms[k].reach == reach; };
    };
    const Index both = std::partition(order.begin(), order.end(), reaches(-1)) - order.begin(),
                second =
                    std::partition(order.begin() + both, order.end(), reaches(0)) - order.begin();
    const PaddedMatrix left(second, half), right(count - both, size - half);
    for (Index k = 0; k < count; ++k) {
      const double* from = &vectors_(terms[order[k]].row, first);
      if (k < second) std::copy_n(from, half, left.row(k));
      if (k >= both) std::copy_n(from + half, size - half, right.row(k - both));
    }
    context_.parallel_ranges(
        count, double(count * size) / 32, 48, [&](Index begin, Index end, int) {
          const Index height = end - begin, gap = round_up(half, 8);
          const PaddedMatrix mixes(height, count), out(height, gap + right.cols);
          for (Index i = 0; i < height; ++i) {
            const Vector mix = update.vector(begin + i);
            for (Index k = 0; k < count; ++k) mixes.row(i)[k] = mix[order[k]];
          }
          add_product(mixes.part(0, 0, height, second), left, out);
          add_product(mixes.part(0, both, height, right.rows), right,
                      out.part(0, gap, height, right.cols));
          for (Index i = 0; i < height; ++i) {
            const Index row = terms[begin + i].row;
            values_[row] = update.value(begin + i);
            std::copy_n(out.row(i) + gap, right.cols,
                        std::copy_n(out.row(i), half, &vectors_(row, first)));
          }
        });
  }

  Vector& values_;
  Matrix& vectors_;
  const Vector& beside_;
  Context& context_;
};

}  // namespace

Spectrum tridiagonal_spectrum(const Vector& diagonal, const Vector& beside, Context& context) {
  Spectrum spectrum{diagonal, Matrix(diagonal.size(), diagonal.size())};
  DivideAndConquer(spectrum, beside, context).solve(0, diagonal.size());
  return spectrum;
}

}  // namespace ldfcore
