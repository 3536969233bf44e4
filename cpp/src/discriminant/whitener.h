#pragma once

#include "core/cholesky.h"
#include "core/decompositions.h"

namespace ldfcore {

/// Stands for vanishing shrinkage: far below any real variance of standardised features, and far
/// above their rounding.
inline constexpr double kVanishing = 1e-10;

/// Maps v to Wv, where W'W is the inverse of the covariance, and back. On the covariance's null
/// space N it stands for the inverse of vanishing shrinkage: W'W = pinv(covariance) + NN' /
/// kVanishing, all on standardised features.
class Whitener {
 public:
  /// The covariance is kept * within + diag(target), and `totals` are the squared scales.
  Whitener(const Matrix& within, double kept, const Vector& target, const Vector& totals,
           Context& context)
      // Factorising covariance / kept spares a scaled copy of the scatter.
      : root_(std::sqrt(kept)),
        scales_(inverse_roots(totals)),
        factor_(within, {1e-12, target / kept, root_ * scales_}, context),
        null_(orthonormal_basis(
            totals.cwiseSqrt().asDiagonal() * map(factor_.null_vectors()).transpose(), context)) {}

  Index size() const { return factor_.rank() + null_.rows; }
  bool is_singular() const { return null_.rows > 0; }

  Vector whiten(const Vector& v) const {
    const Vector standardised = scales_.cwiseProduct(v), along = map(null_) * standardised;
    const Vector rest =
        (scales_.array() > 0)
            .select((standardised - map(null_).transpose() * along).cwiseQuotient(scales_), 0);
    Vector out(size());
    out << factor_.whiten(rest) / root_, along / std::sqrt(kVanishing);
    return out;
  }

  /// W'u
  Vector unwhiten(const Vector& u) const {
    const Vector regular = factor_.unwhiten(u.head(factor_.rank())) / root_;
    const Vector standardised = (scales_.array() > 0).select(regular.cwiseQuotient(scales_), 0);
    const Vector along = u.tail(null_.rows) / std::sqrt(kVanishing) - map(null_) * standardised;
    return regular + scales_.cwiseProduct(map(null_).transpose() * along);
  }

 private:
  double root_;
  Vector scales_;
  Cholesky factor_;
  Matrix null_;  // Orthonormal rows.
};

}  // namespace ldfcore
