#include "core/cholesky.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/gram.h"

namespace ldfcore {

namespace {

constexpr Index kRowsAtOnce = compute::kDensePanelWidth<double>;

}  // namespace

// Blocked, with diagonal pivoting (Lucas 2004). The unfinished part holds the negated Schur
// complement, so that the Gram routine, which adds, can update it.
Cholesky::Cholesky(const Matrix& a, const Options& options, Context& context)
    : scales_(a.rows), stride_(round_up(a.rows, 8) | 8), factor_(a.rows * stride_), order_(a.rows) {
  const Index n = a.rows;
  Vector pivots = map(a).diagonal();
  if (options.ridge.size() > 0) pivots += options.ridge;
  scales_ = options.scales.size() > 0 ? options.scales : inverse_roots(pivots);
  pivots.array() *= scales_.array() * scales_.array();
  std::iota(order_.begin(), order_.end(), 0);
  for (Index i = 0; i < n; ++i) {
    std::fill(row(i) + i / 32 * 32, row(i) + i, 0.0);
    for (Index j = i; j < n; ++j) row(i)[j] = -scales_[i] * a(i, j) * scales_[j];
    std::fill(row(i) + n, row(i) + stride_, 0.0);
  }

  constexpr Index kStep = 64;
  std::vector<const double*> above(kStep);
  std::vector<double> factors(kStep);
  for (Index first = 0; first < n; first += kStep) {
    const Index last = std::min(n, first + kStep);
    for (Index k = first; k < last; rank_ = ++k) {
      Index best = 0;
      if (!(pivots.tail(n - k).maxCoeff(&best) > options.tolerance)) return;
      // Any pivot near the largest will do, and staying put saves a swap.
      if (pivots[k] < 0.5 * pivots[k + best] || pivots[k] <= options.tolerance) {
        swap_variables(k, k + best);
        std::swap(pivots[k], pivots[k + best]);
      }
      for (Index j = first; j < k; ++j) above[j - first] = row(j), factors[j - first] = row(j)[k];
      compute::routines<double>().combine(above.data(), factors.data(), k - first, k + 1, n,
                                          row(k));
      row(k)[k] = std::sqrt(pivots[k]);
      Eigen::Map<Vector> rest(row(k) + k + 1, n - k - 1);
      rest *= -1 / row(k)[k];
      pivots.tail(n - k - 1) -= rest.cwiseAbs2();
    }
    if (last == n) break;
    std::vector<DoubleRow> finished;
    for (Index k = first; k < last; ++k)
      finished.push_back({row(k) + last, nullptr, std::int32_t(n - last), 0, 0});
    const std::vector<OuterProducts::Term> terms(kStep);
    OuterProducts products(n - last);
    products.queue(finished, terms.data(), 0);
    products.flush(kStep, terms.data(), row(last) + last, stride_, context);
  }
}

/// For a < b, in the upper triangle. The diagonal is kept apart.
void Cholesky::swap_variables(Index a, Index b) {
  std::swap(order_[a], order_[b]);
  for (Index i = 0; i < a; ++i) std::swap(row(i)[a], row(i)[b]);
  for (Index i = a + 1; i < b; ++i) std::swap(row(a)[i], row(i)[b]);
  std::swap_ranges(row(a) + b + 1, row(a) + size(), row(b) + b + 1);
}

Vector Cholesky::whiten(const Vector& b) const {
  Vector v(rank_);
  for (Index k = 0; k < rank_; ++k) v[k] = scales_[order_[k]] * b[order_[k]];
  const auto add = compute::vector_routines().add_rows;
  for (Index k = 0; k < rank_; ++k) {
    v[k] /= row(k)[k];
    const double factor = -v[k];
    const DoubleRow rest = {row(k) + k + 1, nullptr, std::int32_t(rank_ - k - 1), 0, 0};
    if (factor != 0) add(&rest, 1, nullptr, &factor, v.data() + k + 1);
  }
  return v;
}

Vector Cholesky::unwhiten(Vector v) const {
  Vector out = Vector::Zero(size());
  const auto dots = compute::vector_routines().dots;
  for (Index k = v.size() - 1; k >= 0; --k) {
    const DoubleRow rest = {row(k) + k + 1, nullptr, std::int32_t(v.size() - k - 1), 0, 0};
    double known = 0;
    dots(&rest, 1, 0, nullptr, v.data() + k + 1, &known);
    v[k] = (v[k] - known) / row(k)[k];
    out[order_[k]] = scales_[order_[k]] * v[k];
  }
  return out;
}

Matrix Cholesky::substitute(const Matrix& rows, Sweep sweep, Context& context) const {
  const bool forward = sweep != Sweep::backward;
  Matrix out(forward ? rank_ : size(), rows.rows);
  const Index panels = rank_ == 0 ? 0 : (rows.rows + kRowsAtOnce - 1) / kRowsAtOnce;
  context.parallel_for(panels, double(panels * rank_ * rank_), [&](Index p, int) {
    const Index first = p * kRowsAtOnce, count = std::min(kRowsAtOnce, rows.rows - first);
    const Index lines = sweep == Sweep::to_diagonal ? first + count : rank_;
    const Buffer<double> panel(lines * kRowsAtOnce);
    for (Index k = 0; k < lines; ++k) {
      double* line = panel.data() + k * kRowsAtOnce;
      const Index column = forward ? order_[k] : k;
      const double scale = forward ? scales_[column] : 1;
      for (Index r = 0; r < count; ++r) line[r] = scale * rows(first + r, column);
      std::fill(line + count, line + kRowsAtOnce, 0.0);
    }
    solve_panel(panel.data(), 0, lines, forward);
    for (Index k = 0; k < lines; ++k) {
      Eigen::Map<Vector>(&out(forward ? k : order_[k], first), count) =
          -(forward ? 1 : scales_[order_[k]]) *
          Eigen::Map<Vector>(panel.data() + k * kRowsAtOnce, count);
    }
  });
  return out;
}

/// Replaces lines first to last by the negated solution, so that the product, which adds, can take
/// the solved half out of the other.
void Cholesky::solve_panel(double* panel, Index first, Index last, bool forward) const {
  if (last - first == 1) {
    Eigen::Map<Eigen::Array<double, kRowsAtOnce, 1>>(panel + first * kRowsAtOnce) *=
        -1 / row(first)[first];
    return;
  }
  const Index half = (last - first) / 2, middle = first + (half > 6 ? half / 6 * 6 : half);
  const auto [begin, end, top, bottom] =
      forward ? std::array{first, middle, middle, last} : std::array{middle, last, first, middle};
  solve_panel(panel, begin, end, forward);
  std::vector<DoubleRow> factors(bottom - top);
  // Going forward walks down the columns of U, which is quick only over a few rows.
  const Index depth = forward ? 32 : size();
  for (Index from = begin; from < end; from += depth) {
    for (Index k = top; k < bottom; ++k)
      factors[k - top].values = forward ? row(from) + k : row(k) + from;
    compute::routines<double>().product(
        factors.data(), bottom - top, forward ? stride_ : 1,
        {panel + from * kRowsAtOnce, kRowsAtOnce, kRowsAtOnce, std::min(depth, end - from)},
        panel + top * kRowsAtOnce, kRowsAtOnce, true);
  }
  solve_panel(panel, top, bottom, forward);
}

Matrix Cholesky::whitener(Context& context) const {
  return substitute(to_matrix(RowMajor::Identity(size(), size())), Sweep::forward, context);
}

Vector Cholesky::column(Index position) const {
  Vector out = Vector::Zero(rank_);
  const double scale = scales_[order_[position]];
  if (scale == 0) return out;
  for (Index k = 0; k < std::min(rank_, position + 1); ++k) out[k] = row(k)[position] / scale;
  return out;
}

Matrix Cholesky::null_vectors() const {
  Matrix rows(0, size());
  for (Index p = rank_; p < size(); ++p) {
    if (scales_[order_[p]] == 0) continue;
    Vector direction = -unwhiten(column(p));
    direction[order_[p]] = 1;
    rows.values.insert(rows.values.end(), direction.begin(), direction.end());
    ++rows.rows;
  }
  return rows;
}

}  // namespace ldfcore
