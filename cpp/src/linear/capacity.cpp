#include "ldfcore/capacity.h"

#include <algorithm>

#include "core/decompositions.h"
#include "core/input.h"

namespace ldfcore::capacity {

double vc_dimension(Index features, int degree, bool homogeneous) {
  require(features > 0, "features is ", features, "; it must be positive");
  require(degree > 0, "degree is ", degree, "; it must be positive");
  // The monomials of exactly this degree, in one more variable unless homogeneous. The constant
  // monomial then plays the intercept.
  const double variables = double(features) + (homogeneous ? 0 : 1);
  const double larger = std::max<double>(degree, variables - 1),
               smaller = std::min<double>(degree, variables - 1);
  double monomials = 1;
  for (Index k = 1; double(k) <= smaller && std::isfinite(monomials); ++k)
    monomials = std::round(monomials * (larger + double(k)) / double(k));
  return monomials + (homogeneous ? 1 : 0);
}

double vc_bound(double empirical_risk, double h, double n, double eta) {
  require(empirical_risk >= 0 && empirical_risk <= 1, "empirical_risk is ", empirical_risk,
          "; it must be between 0 and 1");
  require(h > 0, "h is ", h, "; it must be positive");
  require_positive("n", n);
  require(eta > 0 && eta < 1, "eta is ", eta, "; it must be strictly between 0 and 1");
  // Beyond 2n the formula would fall again, although more capacity cannot help.
  h = std::min(h, 2 * n);
  return empirical_risk + std::sqrt((h * (std::log(2 * n / h) + 1) - std::log(eta / 4)) / n);
}

bool shatters(const MatrixView& points) {
  const Input input(points);
  Context context(RunOptions{});
  input.require_finite(context);
  if (points.rows() > points.cols() + 1) return false;
  if (points.rows() == 1) return true;
  RowReader reader(input);
  const auto read = [&](Index i) {
    return Eigen::Map<const Vector>(reader.read_dense(i), points.cols());
  };
  const Vector first = read(0);
  Eigen::MatrixXd edges(points.cols(), points.rows() - 1);
  for (Index i = 1; i < points.rows(); ++i) edges.col(i - 1) = read(i) - first;
  edges = inverse_roots(edges.rowwise().squaredNorm()).asDiagonal() * edges;
  return orthonormal_basis(edges, context, 1e-9).rows == edges.cols();
}

}  // namespace ldfcore::capacity
