// Views of the caller's data, and the owning matrices that results come back in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <variant>
#include <vector>

namespace ldfcore {

using Index = std::ptrdiff_t;

/// A dense or CSR matrix of float or double with one sample a row. It owns nothing: the data must
/// outlive every call that the view is passed to.
class MatrixView {
 public:
  /// Element (i, j) is values[i * row_stride + j * col_stride].
  template <class Value>
  struct Dense {
    const Value* values;
    Index row_stride;
    Index col_stride;
  };

  /// Row i holds values[k] in column columns[k] for offsets[i] <= k < offsets[i + 1].
  template <class Value, class Int>
  struct Csr {
    const Value* values;
    const Int* columns;
    const Int* offsets;
    Index entries;
  };

  using Storage =
      std::variant<Dense<double>, Dense<float>, Csr<double, std::int32_t>, Csr<float, std::int32_t>,
                   Csr<double, std::int64_t>, Csr<float, std::int64_t>>;

  MatrixView() = default;

  /// Row-major and contiguous.
  template <class Value>
  MatrixView(const Value* values, Index rows, Index cols)
      : MatrixView(values, rows, cols, cols, 1) {}

  /// Strides count elements. Column-major data has row_stride = 1 and col_stride = rows.
  template <class Value>
  MatrixView(const Value* values, Index rows, Index cols, Index row_stride, Index col_stride)
      : storage_(Dense<Value>{values, row_stride, col_stride}), rows_(rows), cols_(cols) {}

  /// `values` and `columns` hold `entries` elements and `offsets` holds rows + 1. A row's entries
  /// may come in any order; repeated ones add up.
  template <class Value, class Int>
  static MatrixView csr(const Value* values, const Int* columns, const Int* offsets, Index rows,
                        Index cols, Index entries) {
    MatrixView view;
    view.storage_ = Csr<Value, Int>{values, columns, offsets, entries};
    view.rows_ = rows;
    view.cols_ = cols;
    return view;
  }

  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  const Storage& storage() const { return storage_; }
  bool is_sparse() const { return storage_.index() >= 2; }
  bool is_float32() const { return storage_.index() % 2 == 1; }

 private:
  Storage storage_;
  Index rows_ = 0;
  Index cols_ = 0;
};

/// A dense row-major matrix of doubles.
struct Matrix {
  Matrix() = default;
  /// Of zeros.
  Matrix(Index row_count, Index col_count);

  double* row(Index i) { return values.data() + i * cols; }
  const double* row(Index i) const { return values.data() + i * cols; }
  double& operator()(Index i, Index j) { return row(i)[j]; }
  double operator()(Index i, Index j) const { return row(i)[j]; }
  MatrixView view() const { return {values.data(), rows, cols}; }

  Index rows = 0;
  Index cols = 0;
  std::vector<double> values;
};

/// Copies of samples, in the precision and form (dense or CSR) that they came in.
struct Samples {
  bool is_sparse() const { return !offsets.empty(); }
  MatrixView view() const;

  Index rows = 0;
  Index cols = 0;
  std::variant<std::vector<double>, std::vector<float>> values;
  std::vector<std::int64_t> columns;  ///< Empty when dense.
  std::vector<std::int64_t> offsets;  ///< Empty when dense.
};

}  // namespace ldfcore
