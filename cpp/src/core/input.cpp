#include "core/input.h"

#include <Eigen/Core>
#include <algorithm>
#include <utility>

#include "core/check.h"

namespace ldfcore {
namespace {

template <class Value>
using Dense = MatrixView::Dense<Value>;
template <class Value, class Int>
using Csr = MatrixView::Csr<Value, Int>;

/// Returns whether every row's columns ascend strictly.
template <class Value, class Int>
bool check_structure(const Csr<Value, Int>& x, Index rows, Index cols) {
  require(x.offsets != nullptr && (x.entries == 0 || (x.values != nullptr && x.columns != nullptr)),
          "X has a null CSR array");
  require(x.offsets[0] == 0, "X has broken CSR offsets: the first is ", x.offsets[0], ", not 0");
  bool sorted = true;
  for (Index i = 0; i < rows; ++i) {
    const Int begin = x.offsets[i], end = x.offsets[i + 1];
    require(begin <= end && end <= x.entries, "X has broken CSR offsets: row ", i, " runs from ",
            begin, " to ", end, " of ", x.entries, " entries");
    if (begin == end) continue;
    int descents = 0;
    for (Int k = begin + 1; k < end; ++k) descents |= int(x.columns[k - 1] >= x.columns[k]);
    std::pair range(x.columns + begin, x.columns + end - 1);
    if (descents != 0) range = std::minmax_element(x.columns + begin, x.columns + end);
    require(*range.first >= 0 && *range.second < cols, "X has a CSR column index outside [0, ",
            cols, ") in row ", i);
    sorted = sorted && descents == 0;
  }
  return sorted;
}

template <class Value, class Int>
Samples sort_and_merge(const Csr<Value, Int>& x, Index rows, Index cols) {
  Samples out{rows, cols, {}, {}, {0}};
  std::vector<Value> values;
  values.reserve(x.offsets[rows]);
  out.columns.reserve(x.offsets[rows]);
  std::vector<std::pair<Int, Value>> entries;
  for (Index i = 0; i < rows; ++i) {
    entries.clear();
    for (Int k = x.offsets[i]; k < x.offsets[i + 1]; ++k)
      entries.push_back({x.columns[k], x.values[k]});
    std::sort(entries.begin(), entries.end(), [](auto& a, auto& b) { return a.first < b.first; });
    for (const auto& [column, value] : entries) {
      if (length(values) > out.offsets.back() && out.columns.back() == column) {
        values.back() += value;
      } else {
        out.columns.push_back(column);
        values.push_back(value);
      }
    }
    out.offsets.push_back(length(values));
  }
  out.values = std::move(values);
  return out;
}

template <class Storage>
constexpr bool kIsDense =
    std::is_same_v<Storage, Dense<float>> || std::is_same_v<Storage, Dense<double>>;

/// Returns `from` if it has the wanted type and no gaps, and a converted copy otherwise.
template <class To, class From>
const To* contiguous(const From* from, Index size, Index step, Buffer<To>& buffer) {
  if constexpr (std::is_same_v<To, From>) {
    if (step == 1 && from != nullptr) return from;
  }
  To* to = buffer.reserve(size);
  if (step == 1) {
    for (Index k = 0; k < size; ++k) to[k] = To(from[k]);
  } else {
    for (Index k = 0; k < size; ++k) to[k] = To(from[k * step]);
  }
  return to;
}

}  // namespace

MatrixView Samples::view() const {
  return std::visit(
      [&](const auto& data) {
        if (!is_sparse()) {
          require(cols == 0 || (length(data) % cols == 0 && length(data) / cols == rows),
                  "samples of ", rows, " x ", cols, " cannot hold ", data.size(), " values");
          return MatrixView(data.data(), rows, cols);
        }
        require(length(offsets) - 1 == rows && columns.size() == data.size(),
                "the CSR arrays of the samples differ in length");
        return MatrixView::csr(data.data(), columns.data(), offsets.data(), rows, cols,
                               length(data));
      },
      values);
}

Input::Input(const MatrixView& x, std::optional<Index> width)
    : view_(x), row_size_(double(x.cols())) {
  constexpr Index kLimit = 2'000'000'000;
  require(x.rows() > 0, "X has no rows");
  require(x.cols() > 0, "X has no columns");
  require(x.rows() <= kLimit && x.cols() <= kLimit, "X is ", x.rows(), " x ", x.cols(),
          "; the limit is ", kLimit, " rows and columns");
  require(x.cols() == width.value_or(x.cols()), "X has ", x.cols(),
          " features, but the model is expecting ", width.value_or(0), " features as input");
  std::visit(
      [&](const auto& data) {
        if constexpr (kIsDense<std::decay_t<decltype(data)>>) {
          require(data.values != nullptr, "X has a null data pointer");
        } else {
          if (!check_structure(data, rows(), cols())) {
            sorted_copy_ = std::make_shared<Samples>(sort_and_merge(data, rows(), cols()));
            view_ = sorted_copy_->view();
          }
          row_size_ = double(data.offsets[rows()]) / double(rows());
        }
      },
      x.storage());
}

double Input::bytes() const {
  return double(rows()) * row_size_ * ((view_.is_float32() ? 4 : 8) + (is_sparse() ? 4 : 0));
}

void Input::require_finite(Context& context) const {
  context.parallel_ranges(rows(), 10 + row_size_, 64, [&](Index begin, Index end, int) {
    RowReader reader(*this);
    for (Index i = begin; i < end; ++i) {
      const RowView row = reader.read(i);
      // Squares of larger values, and their sums, would overflow.
      constexpr double kLargest = 1e140;
      if (Eigen::Map<const Eigen::VectorXd>(row.values, row.size).lpNorm<1>() < kLargest) continue;
      for (Index k = 0; k < row.size; ++k) {
        const double value = row.values[k];
        require(std::isfinite(value), "X contains ", std::isnan(value) ? "NaN" : "infinity",
                " at row ", i, ", column ", row.column(k));
        require(std::abs(value) < kLargest, "X contains ", value, " at row ", i, ", column ",
                row.column(k), ", which is too large: the limit is ", kLargest);
      }
    }
  });
}

bool Input::has_contiguous_rows() const {
  return std::visit(
      [&](const auto& data) {
        if constexpr (kIsDense<std::decay_t<decltype(data)>>)
          return data.col_stride == 1 || cols() == 1;
        return true;
      },
      view_.storage());
}

Samples Input::gather(Span<RowId> rows, Context& context) const {
  Samples out{rows.size, cols(), {}, {}, {}};
  std::visit(
      [&](const auto& data) {
        std::vector<std::decay_t<decltype(*data.values)>> values;
        if constexpr (kIsDense<std::decay_t<decltype(data)>>) {
          values = zeros<typename decltype(values)::value_type>(rows.size * cols());
          context.parallel_ranges(rows.size, row_size_, 16, [&](Index begin, Index end, int) {
            for (Index i = begin; i < end; ++i) {
              const auto* from = data.values + rows[i] * data.row_stride;
              for (Index j = 0; j < cols(); ++j) values[i * cols() + j] = from[j * data.col_stride];
            }
          });
        } else {
          out.offsets = {0};
          for (const Index i : rows) {
            out.offsets.push_back(out.offsets.back() + data.offsets[i + 1] - data.offsets[i]);
          }
          values.reserve(out.offsets.back());
          out.columns.reserve(out.offsets.back());
          for (const Index i : rows) {
            const Index begin = data.offsets[i], end = data.offsets[i + 1];
            values.insert(values.end(), data.values + begin, data.values + end);
            out.columns.insert(out.columns.end(), data.columns + begin, data.columns + end);
          }
        }
        out.values = std::move(values);
      },
      view_.storage());
  return out;
}

RowView RowReader::read(Index row) {
  return std::visit(
      [&](const auto& data) -> RowView {
        if constexpr (kIsDense<std::decay_t<decltype(data)>>) {
          const Index size = input_.cols();
          return {contiguous(data.values + row * data.row_stride, size, data.col_stride, values_),
                  nullptr, size};
        } else {
          const Index begin = data.offsets[row], size = data.offsets[row + 1] - begin;
          return {contiguous(data.values + begin, size, 1, values_),
                  contiguous(data.columns + begin, size, 1, columns_), size};
        }
      },
      input_.view().storage());
}

const double* RowReader::read_dense(Index row) {
  const RowView view = read(row);
  if (view.columns == nullptr) return view.values;
  double* dense = dense_.reserve(input_.cols());
  std::fill_n(dense, input_.cols(), 0.0);
  for (Index k = 0; k < view.size; ++k) dense[view.columns[k]] = view.values[k];
  return dense;
}

}  // namespace ldfcore
