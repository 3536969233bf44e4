#include "ldfcore/polynomial_map.h"

#include <algorithm>

#include "core/algebra.h"
#include "core/input.h"
#include "ldfcore/capacity.h"

namespace ldfcore {
namespace {

/// Monomials come by degree, and then in dictionary order. So those of one degree that begin with a
/// feature are that feature times a run of the degree below: the ones that begin no earlier.
struct Run {
  Index feature, from, to, size;
};

std::vector<Run> runs_of(Index features, int degree) {
  std::vector<Run> runs;
  for (Index j = 0; j < features; ++j) runs.push_back({j, 0, 1 + j, 1});
  for (int k = 1; k < degree; ++k) {
    const Index end = runs.back().to + 1;
    for (Index j = 0; j < features; ++j) {
      const Index from = runs[(k - 1) * features + j].to;
      runs.push_back({j, from, runs.back().to + runs.back().size, end - from});
    }
  }
  return runs;
}

/// The root of each monomial's coefficient in (x.z + coef0)^degree.
Vector roots_of_coefficients(const std::vector<Run>& runs, Index features, int degree,
                             double coef0) {
  const Index count = runs.back().to + 1;
  Vector coefficients = Vector::Ones(count);
  std::vector<Index> leading(count, -1), powers(count);  // The first feature, and its power.
  Eigen::ArrayXd degrees = Eigen::ArrayXd::Zero(count);
  for (Index r = 0; r < length(runs); ++r) {
    const Index below = r / features;
    for (Index from = runs[r].from, to = runs[r].to; from < runs[r].from + runs[r].size;
         ++from, ++to) {
      leading[to] = runs[r].feature;
      powers[to] = leading[from] == leading[to] ? powers[from] + 1 : 1;
      coefficients[to] = coefficients[from] * double(degree - below) / double(powers[to]);
      degrees[to] = double(below + 1);
    }
  }
  return (coefficients.array() *
          degrees.unaryExpr([&](double k) { return std::pow(coef0, degree - k); }))
      .sqrt();
}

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

  const std::vector<Run> runs = runs_of(features_, degree_);
  const Vector weights = roots_of_coefficients(runs, features_, degree_, coef0_);
  Matrix out(x.rows(), width_);
  context.parallel_ranges(
      x.rows(), 2 * double(weights.size()), 1, [&](Index begin, Index end, int) {
        RowReader reader(input);
        Vector values = Vector::Ones(weights.size());
        for (Index i = begin; i < end; ++i) {
          const double* row = reader.read_dense(i);
          for (const Run& run : runs)
            values.segment(run.to, run.size) =
                std::sqrt(gamma_) * row[run.feature] * values.segment(run.from, run.size);
          row_of(out, i) = values.cwiseProduct(weights).tail(width_);
          require(std::isfinite(row_of(out, i).sum()), "the polynomial map overflows at row ", i,
                  " with degree=", degree_, " and gamma=", gamma_, "; scale the data down");
        }
      });
  return out;
}

}  // namespace ldfcore
