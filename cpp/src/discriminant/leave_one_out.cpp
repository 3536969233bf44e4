#include "discriminant/leave_one_out.h"

#include <algorithm>

#include "core/decompositions.h"
#include "core/projection.h"
#include "discriminant/normal_equations.h"

namespace ldfcore {
namespace {

/// Scores alphas for which inverse(S + alpha I) = sum_k filters(alpha, k) t_k t_k', where t_k is
/// row k of `basis`. One pass over the rows serves them all.
std::vector<AlphaChoice> score(const LeastSquares& problem, const Vector& mean,
                               const Matrix& rights, const Matrix& basis, const Matrix& filters,
                               const std::vector<double>& alphas, Context& context) {
  const Targets& targets = problem.targets;
  const Index planes = rights.rows, count = length(alphas);
  const Matrix rights_in_basis = times_transposed(rights.view(), basis, context);
  Matrix solutions(count * planes, basis.rows);
  for (Index k = 0; k < solutions.rows; ++k) {
    row_of(solutions, k) =
        row_of(filters, k / planes).cwiseProduct(row_of(rights_in_basis, k % planes));
  }
  const Matrix origin = times_transposed(MatrixView(mean.data(), 1, mean.size()), basis, context);
  const Projection to_basis(basis), to_fits(solutions), to_leverages(filters);
  const double total = map(targets.class_totals).sum();

  const auto add = [&](Index begin, Index end, double* sums) {
    Context serial(RunOptions{1, {}});
    Matrix left_out(1, planes);
    for (; begin < end; begin += 96) {
      const Span<RowId> rows = Span(targets.rows).part(begin, std::min<Index>(96, end - begin));
      const std::vector<RowId> local = all_rows(rows.size);
      Matrix z = to_basis.of(problem.x, rows, serial);
      map(z).rowwise() -= map(origin).row(0);
      const Matrix fits = to_fits.of(Input(z.view()), local, serial);
      map(z.values) = map(z.values).cwiseAbs2();
      const Matrix leverages = to_leverages.of(Input(z.view()), local, serial);
      for (Index i = 0; i < rows.size; ++i) {
        const double weight = targets.sample_weight[rows[i]];
        for (Index a = 0; a < count; ++a) {
          const double rest = 1 - std::min(weight, 1.0) * (1 / total + leverages(i, a));
          // At leverage 1 the other rows say nothing about this one, which counts as a miss.
          const bool determined = rest > 1e-9;
          for (Index h = 0; h < planes; ++h) {
            const double wanted = problem.response(rows[i], h);
            const double residual =
                determined ? (wanted - problem.means[h] - fits(i, a * planes + h)) / rest : wanted;
            left_out(0, h) = wanted - residual;
            sums[2 * a + 1] += weight * residual * residual;
          }
          if (determined && best_class(left_out.row(0), planes) == targets.class_of[rows[i]])
            sums[2 * a] += weight;
        }
      }
    }
  };
  const double cycles = double(basis.rows) * (problem.x.row_size() + double(solutions.rows)) / 12 +
                        20 * double(solutions.rows);
  const Vector sums = sum_in_parts(length(targets.rows), cycles, 2 * count, context, add);
  std::vector<AlphaChoice> scores;
  for (Index a = 0; a < count; ++a)
    scores.push_back({alphas[a], sums[2 * a] / total, sums[2 * a + 1]});
  return scores;
}

/// A zero row, if there is no other, so that products keep their shape.
Matrix at_least_one_row(const Matrix& rows) { return rows.rows > 0 ? rows : Matrix(1, rows.cols); }

}  // namespace

AlphaChoice choose_alpha(const LeastSquares& problem, const Matrix& scatter, const Vector& mean,
                         const Matrix& rights, const std::vector<double>& alphas,
                         Context& context) {
  // One eigendecomposition serves every alpha well above its rounding. Smaller ones get a
  // factorisation each, and so do all if that is cheaper.
  const auto side = double(scatter.rows);
  const double apart_cycles =
      double(length(problem.targets.rows)) * side * problem.x.row_size() / 14 +
      side * side * side / 8;
  const bool share = double(alphas.size() - 1) * apart_cycles > side * side * side / 4;
  std::vector<double> shared;
  std::vector<AlphaChoice> scores;
  for (const double alpha : alphas) {
    if (share && alpha > 1e-10 * map(scatter).trace()) {
      shared.push_back(alpha);
      continue;
    }
    const NormalEquations equations(scatter, alpha, problem, mean, context);
    const Matrix basis = at_least_one_row(equations.whitener(context));
    scores.push_back(score(problem, mean, rights, basis, to_matrix(RowMajor::Ones(1, basis.rows)),
                           {alpha}, context)[0]);
  }
  if (!shared.empty()) {
    const Spectrum spectrum = symmetric_spectrum(scatter, context);
    Matrix filters(length(shared), scatter.rows);
    for (Index a = 0; a < filters.rows; ++a)
      row_of(filters, a) = (spectrum.values.array().max(0.0) + shared[a]).inverse();
    const auto more = score(problem, mean, rights, spectrum.vectors, filters, shared, context);
    scores.insert(scores.end(), more.begin(), more.end());
  }
  return *std::min_element(
      scores.begin(), scores.end(), [](const AlphaChoice& a, const AlphaChoice& b) {
        return std::abs(a.accuracy - b.accuracy) > 1e-12 ? a.accuracy > b.accuracy
                                                         : a.squared_error < b.squared_error;
      });
}

}  // namespace ldfcore
