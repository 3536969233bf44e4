// Eigen's view of the library's own matrices and vectors.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "core/check.h"
#include "ldfcore/matrix.h"

namespace ldfcore {

using Vector = Eigen::VectorXd;
using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

inline Eigen::Map<RowMajor> map(Matrix& m) { return {m.values.data(), m.rows, m.cols}; }
inline Eigen::Map<const RowMajor> map(const Matrix& m) { return {m.values.data(), m.rows, m.cols}; }
inline Eigen::Map<Vector> map(std::vector<double>& v) { return {v.data(), length(v)}; }
inline Eigen::Map<const Vector> map(const std::vector<double>& v) { return {v.data(), length(v)}; }
inline Eigen::Map<Vector> row_of(Matrix& m, Index i) { return {m.row(i), m.cols}; }
inline Eigen::Map<const Vector> row_of(const Matrix& m, Index i) { return {m.row(i), m.cols}; }

inline std::vector<double> to_std(const Vector& v) { return {v.begin(), v.end()}; }

template <class Derived>
Matrix to_matrix(const Eigen::MatrixBase<Derived>& values) {
  Matrix out(values.rows(), values.cols());
  map(out) = values;
  return out;
}

/// 1 / sqrt(squares), and 0 where that is undefined.
inline Vector inverse_roots(const Vector& squares) {
  return (squares.array() > 1e-290).select(squares.array().rsqrt(), 0);
}

/// Where `values` is not zero. It has no branch, as which rows count is anyone's guess.
template <class Values>
std::vector<Index> nonzero_positions(const Values& values) {
  std::vector<Index> positions(values.size() + 1);
  Index count = 0;
  for (Index k = 0; k < Index(values.size()); ++k)
    positions[count] = k, count += Index(values[k] != 0);
  positions.resize(count);
  return positions;
}

inline MatrixView transposed(const Matrix& m) {
  return {m.values.data(), m.cols, m.rows, 1, m.cols};
}

/// The side of the largest square matrix that a fit will form: 800 MB.
inline constexpr Index kMaxSide = 10'000;

/// Refuses data whose rows and columns are both too many for a square matrix.
inline void require_square_fits(const char* method, Index rows, Index cols, const char* cure) {
  const auto side = double(rows < cols ? rows : cols);
  require(side <= kMaxSide, method, " on ", rows, " rows of ", cols,
          " features needs square matrices of ", std::round(side * side * 8e-8) / 10,
          " GB each; the limit is a side of ", kMaxSide, ". ", cure);
}

}  // namespace ldfcore
