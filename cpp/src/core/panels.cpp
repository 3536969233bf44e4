#include "core/panels.h"

#include <algorithm>
#include <numeric>

#include "core/check.h"

namespace ldfcore {

template <class T>
Index PanelPacker<T>::batch_size(const RowFormat& format) {
  const double bytes = format.sparse ? 1 << 20 : 1 << 19;  // Sparse rows read few of the lines.
  constexpr Index kLeast = compute::kDensePanelWidth<T>;
  const auto depth = double(format.sparse ? format.common : format.cols);
  Index count = compute::kMaxKernelBatch;
  while (count > kLeast && depth * double(count) * sizeof(T) > bytes) count /= 2;
  return count;
}

template <class T>
compute::Postings<T> PanelPacker<T>::index_rare_features(const RowFormat& format,
                                                         Span<compute::Row<T>> rows) {
  if (!list_of_) list_of_ = zeroed_table(format.common + format.cols);
  std::int32_t* list_of = list_of_.get();
  for (const std::int32_t feature : listed_) list_of[feature] = 0;
  Index entries = 0;
  for (const compute::Row<T>& row : rows) entries += row.size - row.common;
  require(entries < INT32_MAX, "X has rows with more nonzeros than can be indexed");
  listed_.resize(entries + 1);
  starts_.assign(entries + 3, 0);
  std::int32_t lists = 0;
  for (const compute::Row<T>& row : rows) {
    for (Index k = row.common; k < row.size; ++k) {
      std::int32_t& list = list_of[row.columns[k]];
      const auto is_new = std::int32_t(list == 0);
      listed_[lists] = row.columns[k];
      lists += is_new;
      list += is_new * lists;
      ++starts_[list + 2];
    }
  }
  listed_.resize(lists);
  // starts_[k + 1] begins at list k's start, and filling the list moves it to the next one's.
  std::partial_sum(starts_.begin(), starts_.begin() + lists + 3, starts_.begin());
  posting_rows_.resize(entries + compute::kPostingRun);
  posting_values_.resize(entries + compute::kPostingRun);
  for (Index r = 0; r < rows.size; ++r) {
    const compute::Row<T> row = rows[r];
    for (Index k = row.common; k < row.size; ++k) {
      const std::int32_t at = starts_[list_of[row.columns[k]] + 1]++;
      posting_rows_[at] = std::uint16_t(r);
      posting_values_[at] = row.values[k];
    }
  }
  return {list_of, starts_.data(), posting_rows_.data(), posting_values_.data()};
}

template <class T>
compute::Panels<T> PanelPacker<T>::pack(const RowFormat& format, Span<compute::Row<T>> rows) {
  const Index padded = round_up(rows.size, compute::kLine<T>);
  const Index width =
      std::min(padded, format.sparse ? compute::kMaxPanelWidth<T> : compute::kDensePanelWidth<T>);
  const Index depth = format.sparse ? format.common : format.cols;
  const Index size = round_up(padded, width) * depth;
  T* values = values_.reserve(size);
  T* norms = squared_norms_.reserve(padded);
  const auto column_of = [&](Index r) { return values + r / width * width * depth + r % width; };
  for (Index r = 0; r < padded; ++r) norms[r] = r < rows.size ? rows[r].squared_norm : 0;

  if (format.sparse) {
    std::fill_n(values, size, T(0));

    for (Index r = 0; r < rows.size; ++r) {
      T* column = column_of(r);
      const compute::Row<T> row = rows[r];
      for (Index k = 0; k < row.common; ++k) column[row.columns[k] * width] = row.values[k];
    }
  } else {
    // A cache line of rows at a time, so that each line of the panel is written once.
    constexpr Index kLine = compute::kLine<T>;
    for (Index first = 0; first < padded; first += kLine) {
      const Span<compute::Row<T>> group = rows.part(first, kLine);
      T* line = column_of(first);
      for (Index j = 0; j < depth; ++j, line += width) {
        std::fill_n(line, kLine, T(0));
        for (Index r = 0; r < group.size; ++r) line[r] = group[r].values[j];
      }
    }
  }
  const auto rare = format.sparse ? index_rare_features(format, rows) : compute::Postings<T>();
  return {values, rows.size, width, depth, rare, norms, rows.data};
}

template class PanelPacker<float>;
template class PanelPacker<double>;

}  // namespace ldfcore
