#include "discriminant/normal_equations.h"

#include "core/decompositions.h"
#include "core/gram.h"
#include "core/projection.h"

namespace ldfcore {

NormalEquations::NormalEquations(const Matrix& scatter, double alpha, Context& context)
    : factor_(scatter, {1e-12, Vector::Constant(scatter.rows, alpha)}, context) {
  set_null_space(factor_.null_vectors(), context);
}

NormalEquations::NormalEquations(const Matrix& scatter, double alpha, const LeastSquares& problem,
                                 const Vector& mean, Context& context)
    : factor_(scatter, {1e-7, Vector::Constant(scatter.rows, alpha)}, context) {
  Matrix doubtful = factor_.null_vectors();
  const Index count = doubtful.rows, cols = doubtful.cols;
  if (count == 0) return;
  const Input& x = problem.x;
  const Targets& targets = problem.targets;

  // E holds the centred rows along the doubtful directions N, and `squares` is N(S + alpha I)N'.
  const std::vector<double> weights = targets.present_weights();
  const Targets present = targets.of_present_rows();
  Matrix along, squares;
  const auto measure = [&] {
    along = Projection(doubtful).of(x, targets.rows, context);
    Vector centre = Vector::Zero(count);
    for (Index i = 0; i < along.rows; ++i)
      centre += weights[i] * (row_of(along, i) - row_of(along, 0));
    map(along).rowwise() -= Vector(row_of(along, 0) + centre / map(weights).sum()).transpose();
    squares = gram(Design(Input(along.view()), {}), present.rows, weights.data(), context).products;
    map(squares) += alpha * map(times_transposed(doubtful.view(), doubtful, context));
  };
  // What rounding alone leaves in E, for a direction along which the rows do not vary at all.
  const Vector sizes =
      (map(scatter).diagonal() + map(weights).sum() * mean.cwiseAbs2()).cwiseSqrt();
  Vector noise(count);
  for (Index k = 0; k < count; ++k)
    noise[k] = 16 * problem.rounding * row_of(doubtful, k).cwiseAbs().dot(sizes);

  measure();
  // N is itself inexact, which leaves some of the kept directions in E. Take those out.
  if ((map(squares).diagonal().array() > noise.array().square()).any()) {
    const Design design(x, targets.rows, Design::Centring::all);
    for (Index k = 0; k < count; ++k) {
      if (squares(k, k) <= noise[k] * noise[k]) continue;
      const Vector weighted = map(along).col(k).cwiseProduct(map(weights));
      row_of(doubtful, k) -= factor_.solve(design.add_rows(targets.rows, weighted.data(), context) +
                                           alpha * row_of(doubtful, k));
    }
    measure();
  }

  // Scaled so that a pivot is compared with its noise, or with its own size if that is larger.
  const Vector floor = noise.cwiseAbs2().cwiseMax(1e-13 * map(squares).diagonal());
  const Cholesky second(squares, {1, {}, floor.cwiseSqrt().cwiseInverse()}, context);
  const Matrix by_feature = to_matrix(map(doubtful).transpose());
  recovered_ = times_transposed(second.whitener(context).view(), by_feature, context);
  const Matrix mixes = second.null_vectors();
  set_null_space(
      mixes.rows > 0 ? times_transposed(mixes.view(), by_feature, context) : Matrix(0, cols),
      context);
}

void NormalEquations::set_null_space(const Matrix& directions, Context& context) {
  Eigen::MatrixXd columns = map(directions).transpose();
  // Rounding in the entry of a tiny column would be magnified into a real change of direction.
  const Eigen::ArrayXd sizes =
      (factor_.scales().array() > 0).select(factor_.scales().array().inverse(), 0);
  for (Index k = 0; k < columns.cols(); ++k) {
    const Eigen::ArrayXd standardised = columns.col(k).array().abs() * sizes;
    columns.col(k) = (standardised > 1e-11 * standardised.maxCoeff()).select(columns.col(k), 0);
  }
  null_basis_ = orthonormal_basis(columns, context);
}

Vector NormalEquations::solve(const Vector& right) const {
  Vector w = factor_.solve(right);
  for (Index k = 0; k < recovered_.rows; ++k)
    w += row_of(recovered_, k).dot(right) * row_of(recovered_, k);
  for (Index k = 0; k < null_basis_.rows; ++k)
    w -= row_of(null_basis_, k).dot(w) * row_of(null_basis_, k);
  return w;
}

Matrix NormalEquations::whitener(Context& context) const {
  Matrix rows = factor_.whitener(context);
  rows.values.insert(rows.values.end(), recovered_.values.begin(), recovered_.values.end());
  rows.rows += recovered_.rows;
  return rows;
}

}  // namespace ldfcore
