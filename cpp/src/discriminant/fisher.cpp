// The generalized eigenproblem and Fisher's criterion.
#include <algorithm>

#include "core/cholesky.h"
#include "core/decompositions.h"
#include "core/projection.h"
#include "discriminant/scatter.h"

namespace ldfcore {
namespace {

Matrix dense_copy(const char* name, const MatrixView& view) {
  require(view.rows() > 0 && view.cols() > 0, name, " is empty");
  const Input input(view);
  Matrix copy(view.rows(), view.cols());
  RowReader reader(input);
  for (Index i = 0; i < copy.rows; ++i) std::copy_n(reader.read_dense(i), copy.cols, copy.row(i));
  require_all_finite(name, copy.values);
  return copy;
}

Matrix symmetric_copy(const char* name, const MatrixView& view, Index side) {
  require(view.rows() == side && view.cols() == side, name, " is ", view.rows(), " x ", view.cols(),
          "; A and B must be square and of one size");
  require(side <= kMaxSide, name, " has ", side, " rows; the limit is ", kMaxSide);
  Matrix copy = dense_copy(name, view);
  const double rounding = view.is_float32() ? 1e-5 : 1e-9;
  double squares = 0;
  for (Index top = 0; top < side; top += 8) {
    const auto band = Eigen::seqN(top, std::min<Index>(8, side - top)),
               rest = Eigen::seqN(top, side - top);
    squares += (map(copy)(rest, band) - map(copy)(band, rest).transpose()).squaredNorm();
  }
  require(std::sqrt(squares) <= rounding * map(copy).norm(), name, " is not symmetric");
  return copy;
}

/// The logarithm of the determinant, or minus infinity if the matrix is singular.
double log_determinant(const Matrix& a, Context& context) {
  const Cholesky factor(a, {}, context);
  if (factor.rank() < a.rows) return -kInfinity;
  double sum = 0;
  for (Index p = 0; p < a.rows; ++p) sum += 2 * std::log(factor.column(p)[p]);
  return sum;
}

}  // namespace

Eigenpairs generalized_eigh(const MatrixView& a, const MatrixView& b, const RunOptions& options) {
  Context context(options);
  const Index side = a.rows();
  Matrix left = symmetric_copy("A", a, side);
  const Cholesky factor(symmetric_copy("B", b, side), {1e-15}, context);
  require(factor.rank() == side, "B is not positive definite: its rank is ", factor.rank(), " of ",
          side,
          "; add a ridge, or use linear discriminant analysis, which handles singular scatter");
  // With T'BT = I, the problem is (T'AT) u = lambda u and v = Tu.
  left = factor.whiten_both_sides(std::move(left), context);
  const Spectrum spectrum = symmetric_spectrum(std::move(left), context);
  return {to_std(spectrum.values), factor.unwhiten(spectrum.vectors, context)};
}

double fisher_criterion(const MatrixView& w, const MatrixView& x, const std::vector<int>& labels,
                        const FitOptions& options) {
  const Input input(x);
  require(w.rows() == x.cols(), "W has ", w.rows(), " rows, but X has ", x.cols(), " features");
  Context context(options);
  const Targets targets = make_targets(x.rows(), labels, options.sample_weight);
  input.require_finite(context);
  const Matrix directions = to_matrix(map(dense_copy("W", w)).transpose());
  const Matrix projected = times_transposed(input.view(), directions, context);
  const Scatter scatter = compute_scatter(Input(projected.view()), targets, context);
  require(log_determinant(scatter.total(), context) > -kInfinity,
          "J(W) is 0 / 0: the projections of X on the columns of W are constant or dependent");
  const double between = log_determinant(scatter.between(), context);
  return between == -kInfinity ? 0 : std::exp(between - log_determinant(scatter.within, context));
}

}  // namespace ldfcore
