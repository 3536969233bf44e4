// The one place that checks a caller's matrix and reads it, whatever its type and layout.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/buffer.h"
#include "core/context.h"
#include "ldfcore/matrix.h"

namespace ldfcore {

/// A row number. Inputs have fewer than 2^31 rows and columns.
using RowId = std::int32_t;

/// A matrix whose shape and CSR structure are sound, with each row's columns strictly ascending.
/// It copies only CSR data that is not in that order.
class Input {
 public:
  /// With `width`, x is to be scored by a model of that many features.
  explicit Input(const MatrixView& x, std::optional<Index> width = {});

  const MatrixView& view() const { return view_; }
  Index rows() const { return view_.rows(); }
  Index cols() const { return view_.cols(); }
  bool is_sparse() const { return view_.is_sparse(); }
  /// Stored values a row, on average.
  double row_size() const { return row_size_; }
  double bytes() const;
  bool has_contiguous_rows() const;

  /// Throws, naming the row and column, at a NaN or an infinity.
  void require_finite(Context& context) const;
  /// Copies of these rows.
  Samples gather(Span<RowId> rows, Context& context) const;

 private:
  MatrixView view_;
  double row_size_;
  std::shared_ptr<const Samples> sorted_copy_;
};

/// One row in double precision. A dense row has null `columns`.
struct RowView {
  Index column(Index k) const { return columns == nullptr ? k : columns[k]; }

  const double* values;
  const std::int32_t* columns;
  Index size;
};

/// Reads rows in place where it can. What it returns lasts until its next call.
class RowReader {
 public:
  explicit RowReader(const Input& input) : input_(input) {}

  RowView read(Index row);
  /// All cols() values, zeros too.
  const double* read_dense(Index row);

 private:
  const Input& input_;
  Buffer<double> values_;
  Buffer<double> dense_;
  Buffer<std::int32_t> columns_;
};

}  // namespace ldfcore
