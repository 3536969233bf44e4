#include "core/sample_space.h"

#include <algorithm>
#include <numeric>

#include "core/decompositions.h"
#include "core/gram.h"
#include "core/projection.h"

namespace ldfcore {
namespace {

Samples transpose_dense(const Design& x, Span<RowId> rows, const Vector& factors,
                        Context& context) {
  std::vector<double> values(rows.size * x.cols());
  const Vector centre =
      x.pending_centre() == nullptr ? Vector(Vector::Zero(x.cols())) : Vector(map(x.centre()));
  context.parallel_ranges(rows.size, 3 * double(x.cols()), 8, [&](Index begin, Index end, int) {
    BlockReader reader(x.input());
    for (; begin < end; begin += 8) {
      const Span<DoubleRow> block = reader.read(rows.part(begin, 8));
      for (Index j = 0; j < x.cols(); ++j) {
        double* to = &values[j * rows.size + begin];
        for (Index r = 0; r < block.size; ++r)
          to[r] = factors[j] * (block[r].values[j] - centre[j]);
      }
    }
  });
  return {x.cols(), rows.size, std::move(values), {}, {}};
}

Samples transpose_sparse(const Design& x, Span<RowId> rows, const Vector& factors) {
  RowReader reader(x.input());
  std::vector<std::int64_t> offsets(x.cols() + 2);
  for (const RowId id : rows) {
    const RowView row = reader.read(id);
    for (Index k = 0; k < row.size; ++k) ++offsets[row.columns[k] + 2];
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  std::vector<double> values(offsets.back());
  std::vector<std::int64_t> columns(offsets.back());
  for (Index i = 0; i < rows.size; ++i) {
    const RowView row = reader.read(rows[i]);
    for (Index k = 0; k < row.size; ++k) {
      const std::int64_t at = offsets[row.columns[k] + 1]++;
      columns[at] = i;
      values[at] = factors[row.columns[k]] * row.values[k];
    }
  }
  offsets.pop_back();
  return {x.cols(), rows.size, std::move(values), std::move(columns), std::move(offsets)};
}

}  // namespace

double sample_space_cycles(const Design& x, Index rows) {
  const double pairs = double(rows) * double(rows) / 2;
  return pairs * x.row_size() * (x.input().is_sparse() ? 0.3 : 0.07) + cholesky_cycles(rows) +
         10 * double(rows) * x.row_size();
}

SampleSpace::SampleSpace(const Design& x, Span<RowId> rows, Vector factors, Context& context)
    : factors_(factors.size() > 0 ? std::move(factors) : Vector::Ones(x.cols())),
      transposed_(x.input().is_sparse() ? transpose_sparse(x, rows, factors_)
                                        : transpose_dense(x, rows, factors_, context)) {
  const Design features(Input(transposed_.view()), {});
  const std::vector<RowId> all = all_rows(x.cols());
  const Matrix dots = gram(features, all, Vector(Vector::Ones(x.cols())).data(), context).products;
  const Cholesky& factor = cholesky_.emplace(dots, Cholesky::Options{1e-12}, context);
  coordinates_ = Matrix(rows.size, std::max<Index>(1, factor.rank()));
  // A row that depends on earlier ones must get true zeros beyond them: a solver that rescales
  // columns would take the rounding there for a way to tell equal rows apart.
  Eigen::ArrayXd noise(factor.rank());
  for (Index p = 0; p < rows.size; ++p) {
    Eigen::ArrayXd column = factor.column(p);
    const double norm = column.matrix().norm();
    if (p < factor.rank()) {
      noise[p] = 64 * kEpsilon * norm / column[p];
    } else {
      column *= (column.abs() > noise * norm).cast<double>();
    }
    row_of(coordinates_, factor.order()[p]).head(factor.rank()) = column;
  }

  // Dot products square the ratios between column scales, so a few huge columns can drown the
  // rest. The sign is a row with little left once the rows before it are taken out.
  const Index telling = std::max<Index>(0, rows.size - 3);
  const bool drowned =
      telling >= factor.rank() ||
      std::abs(factor.column(telling)[telling]) * factor.scales()[factor.order()[telling]] < 1e-3;
  if (!drowned || factor.rank() == 0 ||
      double(rows.size) * double(x.cols()) > std::max(1e7, x.input().bytes()))
    return;
  const Vector squares = features.squared_norms(all, context);
  const double least = (squares.array() > 0).select(squares.array(), kInfinity).minCoeff();
  if (squares.maxCoeff() > 1e6 * least) orthogonalise_rows(context);
}

void SampleSpace::orthogonalise_rows(Context& context) {
  const Input features(transposed_.view());
  Eigen::MatrixXd columns(features.rows(), features.cols());
  RowReader reader(features);
  for (Index j = 0; j < features.rows(); ++j) {
    columns.row(j) = Eigen::Map<const Vector>(reader.read_dense(j), features.cols());
  }
  const Matrix basis = orthonormal_basis(columns, context);
  const MatrixView rows(columns.data(), columns.cols(), columns.rows());
  coordinates_ = times_transposed(rows, basis, context);
  transposed_ = {basis.cols, basis.rows, to_matrix(map(basis).transpose()).values, {}, {}};
  cholesky_.reset();
}

Matrix SampleSpace::lift(const Matrix& directions, Context& context) const {
  // The basis is Z'T, for the scaled rows Z and the whitener T of ZZ'.
  Matrix mixes = cholesky_ ? Matrix(directions.rows, cholesky_->size()) : directions;
  for (Index k = 0; cholesky_ && k < directions.rows; ++k) {
    row_of(mixes, k) = cholesky_->unwhiten(row_of(directions, k).head(cholesky_->rank()));
  }
  const Matrix lifted = times_transposed(transposed_.view(), mixes, context);
  return to_matrix(map(lifted).transpose() * factors_.asDiagonal());
}

Vector SampleSpace::project(const Vector& w, Context& context) const {
  const Vector scaled = w.cwiseQuotient(factors_);
  Vector products =
      Design(Input(transposed_.view()), {}).add_rows(all_rows(w.size()), scaled.data(), context);
  if (!cholesky_) return products;
  Vector direction = Vector::Zero(coordinates_.cols);
  direction.head(cholesky_->rank()) = cholesky_->whiten(products);
  return direction;
}

}  // namespace ldfcore
