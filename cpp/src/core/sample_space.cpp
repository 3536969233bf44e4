#include "core/sample_space.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/decompositions.h"
#include "core/gram.h"
#include "core/projection.h"

namespace ldfcore {
namespace {

/// A row with less than this share of its squared length outside the span of others is within it.
constexpr double kDependent = 1e-12;

/// Fills `out` from feature `first` on.
template <class Value>
void transpose_dense(const MatrixView::Dense<Value>& x, Span<RowId> rows, const double* centre,
                     const Vector& factors, Index first, Matrix& out) {
  for (Index top = 0; top < rows.size; top += 8) {
    const Span<RowId> ids = rows.part(top, 8);
    std::array<const Value*, 8> from{};
    for (Index r = 0; r < ids.size; ++r) from[r] = x.values + ids[r] * x.row_stride;
    for (Index j = first; j < first + out.rows; ++j) {
      const double factor = factors[j], shift = centre == nullptr ? 0 : centre[j];
      double* to = &out(j - first, top);
      for (Index r = 0; r < ids.size; ++r) to[r] = factor * (from[r][j * x.col_stride] - shift);
    }
  }
}

/// The features of a block: enough to outweigh the Gram matrix that each one adds to.
Index block_size(Index rows) { return round_up(std::max(4 * rows, 32768 / rows), 256); }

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

Index SampleSpace::block_count() const {
  return transposed_ ? 1 : 1 + (x_.cols() - 1) / block_size(length(rows_));
}

template <class Use>
void SampleSpace::for_each_block(Index begin, Index end, const Use& use) const {
  if (transposed_) return use(0, Design(Input(transposed_->view()), {}));
  const MatrixView::Storage& storage = x_.input().view().storage();
  const Index size = block_size(length(rows_));
  Matrix block(std::min(size, x_.cols()), length(rows_));
  for (Index first = begin * size; first < end * size; first += size) {
    block.rows = std::min(size, x_.cols() - first);
    const auto fill = [&](const auto* x) {
      if (x != nullptr) transpose_dense(*x, rows_, x_.pending_centre(), factors_, first, block);
    };
    fill(std::get_if<MatrixView::Dense<double>>(&storage));
    fill(std::get_if<MatrixView::Dense<float>>(&storage));
    use(first, Design(Input(block.view()), {}));
  }
}

template <class Add>
Vector SampleSpace::sum_over_blocks(double cycles_a_feature, Index size, Context& context,
                                    const Add& add) const {
  const double cycles = cycles_a_feature * double(x_.cols()) / double(block_count());
  return sum_in_parts(block_count(), cycles, size, context,
                      [&](Index begin, Index end, double* sum) {
                        for_each_block(begin, end, [&](Index first, const Design& block) {
                          add(first, block, Eigen::Map<Vector>(sum, size));
                        });
                      });
}

SampleSpace::SampleSpace(const Design& x, Span<RowId> rows, Vector factors, Context& context)
    : x_(x),
      rows_(rows.begin(), rows.end()),
      factors_(factors.size() > 0 ? std::move(factors) : Vector::Ones(x.cols())) {
  if (x.input().is_sparse()) transposed_ = transpose_sparse(x, rows, factors_);
  const Cholesky& factor = cholesky_.emplace(dot_products(Vector::Ones(x.cols()), context),
                                             Cholesky::Options{kDependent}, context);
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
  const Vector squares = feature_squares(context);
  if (squares.maxCoeff() >
      1e6 * (squares.array() > 0).select(squares.array(), kInfinity).minCoeff())
    orthogonalise_rows(squares, context);
}

Matrix SampleSpace::dot_products(const Vector& weights, Context& context) const {
  const Index size = length(rows_);
  Matrix dots(size, size);
  map(dots.values) = sum_over_blocks(
      double(size * (size + 100)) / 30, size * size, context,
      [&](Index first, const Design& block, auto sum) {
        sum += map(
            gram(block, all_rows(block.input().rows()), &weights[first], context).products.values);
      });
  return dots;
}

Vector SampleSpace::feature_squares(Context& context) const {
  Vector squares(x_.cols());
  for_each_block(0, block_count(), [&](Index first, const Design& block) {
    const Index count = block.input().rows();
    squares.segment(first, count) = block.squared_norms(all_rows(count), context);
  });
  return squares;
}

void SampleSpace::orthogonalise_rows(const Vector& squares, Context& context) {
  // Scaling the features changes no dependence among the rows, and an even one shows it best.
  const Cholesky even(dot_products(inverse_roots(squares).cwiseAbs2(), context), {kDependent},
                      context);
  std::vector<Index> independent(even.order().begin(), even.order().begin() + even.rank());
  std::sort(independent.begin(), independent.end());
  Eigen::MatrixXd columns(x_.cols(), length(rows_));
  for_each_block(0, block_count(), [&](Index first, const Design& block) {
    RowReader reader(block.input());
    for (Index j = 0; j < block.input().rows(); ++j)
      columns.row(first + j) = Eigen::Map<const Vector>(reader.read_dense(j), columns.cols());
  });
  const Matrix basis =
      orthonormal_basis(columns(Eigen::seqN(0, columns.rows()), independent), context);
  const MatrixView rows(columns.data(), columns.cols(), columns.rows());
  coordinates_ = times_transposed(rows, basis, context);
  transposed_ = Samples{basis.cols, basis.rows, to_matrix(map(basis).transpose()).values, {}, {}};
  cholesky_.reset();
}

Matrix SampleSpace::lift(const Matrix& directions, Context& context) const {
  // The basis is Z'T, for the scaled rows Z and the whitener T of ZZ'.
  Matrix mixes = cholesky_ ? Matrix(directions.rows, cholesky_->size()) : directions;
  for (Index k = 0; cholesky_ && k < directions.rows; ++k) {
    row_of(mixes, k) = cholesky_->unwhiten(row_of(directions, k).head(cholesky_->rank()));
  }
  Matrix lifted(directions.rows, x_.cols());
  const Projection projection(mixes);
  const auto lift_block = [&](Index first, const Design& block) {
    const auto store = [&](Index top, const Matrix& values) {
      map(lifted).middleCols(first + top, values.rows) =
          map(values).transpose() * factors_.segment(first + top, values.rows).asDiagonal();
    };
    projection.for_each(block.input(), all_rows(block.input().rows()), context, store);
  };
  context.parallel_ranges(
      block_count(), double(block_size(mixes.cols) * mixes.cols), 1,
      [&](Index begin, Index end, int) { for_each_block(begin, end, lift_block); });
  return lifted;
}

Vector SampleSpace::project(const Vector& w, Context& context) const {
  Vector direction = Vector::Zero(coordinates_.cols);
  if (w.isZero(0)) return direction;
  const Vector scaled = w.cwiseQuotient(factors_);
  const Index size = cholesky_ ? cholesky_->size() : coordinates_.cols;
  Vector products =
      sum_over_blocks(double(size), size, context, [&](Index first, const Design& block, auto sum) {
        sum += block.add_rows(all_rows(block.input().rows()), &scaled[first], context);
      });
  if (!cholesky_) return products;
  direction.head(cholesky_->rank()) = cholesky_->whiten(products);
  return direction;
}

}  // namespace ldfcore
