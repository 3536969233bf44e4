// Rows as the compute routines stream them: centred, in one precision, dense or sparse.
#pragma once

#include <vector>

#include "compute/routines.h"
#include "core/input.h"

namespace ldfcore {

/// How the rows of a data set are to be held, whatever form they came in.
struct RowFormat {
  double row_size() const { return sparse ? nonzeros : double(cols); }
  /// The estimated cycles of one dot product within a panel product.
  double dot_cycles(std::size_t value_bytes) const;

  Index cols = 0;
  bool sparse = false;
  double nonzeros = 0;  // A row, after centring.
  /// Sparse rows number the `common` features from 0 and give the others `common` + their column.
  Index common = 0;
  std::shared_ptr<std::int32_t> common_rank;  // By column: 1 + the number, or 0 if it is rare.
  double common_nonzeros = 0;
  double rare_overlap = 0;  // The rare features that two rows share, on average.
  /// The nonzero entries of the point that is subtracted from every row.
  std::vector<std::int32_t> centre_columns;
  std::vector<double> centre_values;
};

/// `count` of the rows, evenly spaced.
std::vector<RowId> spread_sample(Span<RowId> rows, Index count);

/// A dense format centred on the median of an odd number of rows.
RowFormat median_centre(const Input& x, const std::vector<RowId>& sample);

/// Judges from a sample of `rows`. The centre is its median, which removes offsets as the mean
/// would, but leaves sparse columns sparse and makes nearly constant ones so.
RowFormat choose_format(const Input& x, Span<RowId> rows, bool centre);
/// The same around the centre of `format`.
RowFormat choose_format(const Input& x, Span<RowId> rows, RowFormat format);

/// A dense format with this centre, which may be empty.
RowFormat centred_on(const std::vector<double>& centre, Index cols);

/// Calls emit(column, value) for the stored or centred columns of row - centre, ascending.
template <class Emit>
void subtract_centre(const RowView& row, const RowFormat& format, const Emit& emit) {
  const Index count = Index(format.centre_columns.size());
  Index k = 0;
  for (Index c = 0; c < count; ++c) {
    const std::int32_t column = format.centre_columns[c];
    for (; k < row.size && row.column(k) < column; ++k) emit(row.column(k), row.values[k]);
    const bool stored = k < row.size && row.column(k) == column;
    emit(column, (stored ? row.values[k++] : 0) - format.centre_values[c]);
  }
  for (; k < row.size; ++k) emit(row.column(k), row.values[k]);
}

/// The centre with its zeros.
std::vector<double> dense_centre(const RowFormat& format);

/// Holds rows in a format. They stay in place until clear().
template <class T>
class RowStore {
 public:
  /// Stores these rows of x and describes them in out[0 .. rows.size).
  void add(const Input& x, const RowFormat& format, Span<RowId> rows, compute::Row<T>* out,
           Context& context);
  void clear();

 private:
  std::vector<Buffer<T>> values_;
  std::vector<Buffer<std::int32_t>> columns_;
};

}  // namespace ldfcore
