#pragma once

#include "ldfcore/fit.h"
#include "ldfcore/matrix.h"

namespace ldfcore {

/// The explicit features whose dot products are (gamma x.z + coef0)^degree: scaled monomials by
/// rising degree, and in lexicographic order within one. With coef0 = 0 only the top degree is
/// left.
class PolynomialMap {
 public:
  static constexpr Index kMaxWidth = 10'000'000;

  /// Throws std::invalid_argument if the output would be wider than kMaxWidth.
  explicit PolynomialMap(Index features, int degree = 2, double gamma = 1, double coef0 = 1);

  Index features() const { return features_; }
  int degree() const { return degree_; }
  double gamma() const { return gamma_; }
  double coef0() const { return coef0_; }
  Index width() const { return width_; }

  Matrix transform(const MatrixView& x, const RunOptions& options = {}) const;

 private:
  Index features_;
  int degree_;
  double gamma_;
  double coef0_;
  Index width_ = 0;
};

}  // namespace ldfcore
