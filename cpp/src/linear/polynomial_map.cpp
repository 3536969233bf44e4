#include "ldfcore/polynomial_map.h"

#include <algorithm>

#include "core/algebra.h"
#include "core/input.h"
#include "ldfcore/capacity.h"

namespace ldfcore {
namespace {

/// A monomial is its parent, of one degree less, times a feature that is not before any of the
/// parent's. Its factor makes the monomials of degree k have the dot product (gamma x.z)^k.
struct Monomial {
  Index parent;
  std::int32_t feature;
  std::int32_t power;  // Of that feature.
  double factor;
};

}  // namespace

PolynomialMap::PolynomialMap(Index features, int degree, double gamma, double coef0)
    : features_(features), degree_(degree), gamma_(gamma), coef0_(coef0) {
  require(features > 0, "features is ", features, "; it must be positive");
  require(degree > 0 && degree <= 100, "degree is ", degree, "; it must be between 1 and 100");
  require_positive("gamma", gamma);
  require_non_negative("coef0", coef0);
  const double monomials = capacity::vc_dimension(features, degree);
  require(monomials <= kMaxWidth, "a polynomial map of degree ", degree, " on ", features,
          " features has ", monomials, " monomials; the limit is ", kMaxWidth,
          ". An SVM with a polynomial kernel needs none of them");
  width_ = Index(coef0 > 0 ? monomials : capacity::vc_dimension(features, degree, true) - 1);
}

Matrix PolynomialMap::transform(const MatrixView& x, const RunOptions& options) const {
  const Input input(x, features_);
  const double gigabytes = 8e-9 * double(x.rows()) * double(width_);
  require(gigabytes <= 64, "the polynomial map of ", x.rows(), " rows by ", width_,
          " columns would take ", gigabytes,
          " GB; the limit is 64. Transform fewer rows at a time");
  Context context(options);
  input.require_finite(context);

  // The binomial theorem weighs degree k by C(degree, k) coef0^(degree - k).
  std::vector<Monomial> monomials = {{0, 0, 0, 1}};
  std::vector<double> weights = {std::sqrt(std::pow(coef0_, degree_))};
  double binomial = 1;
  for (Index k = 1, begin = 0, end = 1; k <= degree_; ++k, begin = end, end = length(monomials)) {
    for (Index p = begin; p < end; ++p) {
      const Monomial parent = monomials[p];
      for (std::int32_t j = parent.feature; j < features_; ++j) {
        const std::int32_t power = j == parent.feature ? parent.power + 1 : 1;
        monomials.push_back({p, j, power, std::sqrt(gamma_ * double(k) / power)});
      }
    }
    binomial *= double(degree_ - k + 1) / double(k);
    weights.resize(monomials.size(), std::sqrt(binomial * std::pow(coef0_, degree_ - k)));
  }

  Matrix out(x.rows(), width_);
  const Index count = length(monomials);
  context.parallel_ranges(x.rows(), 4 * double(count), 1, [&](Index begin, Index end, int) {
    RowReader reader(input);
    Vector values = Vector::Ones(count);
    for (Index i = begin; i < end; ++i) {
      const double* row = reader.read_dense(i);
      for (Index m = 1; m < count; ++m)
        values[m] = values[monomials[m].parent] * (monomials[m].factor * row[monomials[m].feature]);
      row_of(out, i) = values.cwiseProduct(map(weights)).tail(width_);
      require(std::isfinite(row_of(out, i).sum()), "the polynomial map overflows at row ", i,
              " with degree=", degree_, " and gamma=", gamma_, "; scale the data down");
    }
  });
  return out;
}

}  // namespace ldfcore
