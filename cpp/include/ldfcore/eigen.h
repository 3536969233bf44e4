// Optional adapters for Eigen users. All inline, so no Eigen type crosses into the library.
#pragma once

#include <Eigen/Core>
#include <Eigen/SparseCore>
#include <stdexcept>

#include "ldfcore/matrix.h"

namespace ldfcore {

/// A view of any dense matrix, map or block of float or double.
template <class Derived>
MatrixView view(const Eigen::DenseBase<Derived>& matrix) {
  const Derived& m = matrix.derived();
  return {m.data(), m.rows(), m.cols(), m.rowStride(), m.colStride()};
}

template <class Value, class Int>
MatrixView view(const Eigen::SparseMatrix<Value, Eigen::RowMajor, Int>& m) {
  if (!m.isCompressed()) throw std::invalid_argument("call makeCompressed() on the matrix first");
  return MatrixView::csr(m.valuePtr(), m.innerIndexPtr(), m.outerIndexPtr(), m.rows(), m.cols(),
                         m.nonZeros());
}

inline Eigen::MatrixXd to_eigen(const Matrix& m) {
  using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  return Eigen::Map<const RowMajor>(m.values.data(), m.rows, m.cols);
}

}  // namespace ldfcore
