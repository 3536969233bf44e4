#include "core/rows.h"

#include <Eigen/Core>
#include <algorithm>
#include <utility>

#include "core/check.h"
#include "core/design.h"

namespace ldfcore {
namespace {

template <class T>
T squared_norm(const T* values, Index size) {
  using Vector = Eigen::Matrix<T, Eigen::Dynamic, 1>;
  return Eigen::Map<const Vector>(values, size).squaredNorm();
}

using Lanes = Eigen::Array<double, 8, 1>;

/// The row's values in ascending columns. A sparse row is searched from entry `next` on.
Lanes values_at(const DoubleRow& row, Span<std::int32_t> columns, Index& next) {
  Lanes values = Lanes::Zero();
  for (Index c = 0; c < columns.size; ++c) {
    if (row.columns == nullptr) {
      values[c] = row.values[columns[c]];
      continue;
    }
    while (next < row.size && row.columns[next] < columns[c]) ++next;
    if (next < row.size && row.columns[next] == columns[c]) values[c] = row.values[next];
  }
  return values;
}

/// Lane by lane, by half a bubble sort, which has no branch.
Lanes median_of(std::vector<Lanes>& table) {
  Lanes largest;
  for (Index end = length(table); end > length(table) / 2; --end) {
    largest = table[0];
    for (Index s = 1; s < end; ++s) {
      table[s - 1] = largest.min(table[s]);
      largest = largest.max(table[s]);
    }
  }
  return largest;
}

/// Splits the features at the frequency where a panel line and a posting list cost the same.
void measure_sparsity(const Input& x, const std::vector<RowId>& sample, RowFormat& format) {
  constexpr double kCommonShare = 0.025;
  format.common_rank = zeroed_table(format.cols);
  std::int32_t* table = format.common_rank.get();
  std::vector<std::int32_t> seen;
  RowReader reader(x);
  for (const RowId row : sample) {
    subtract_centre(reader.read(row), format, [&](Index column, double value) {
      if (value != 0 && table[column]++ == 0) seen.push_back(std::int32_t(column));
    });
  }
  const auto size = double(sample.size());
  std::vector<std::int32_t> common;
  for (const std::int32_t column : seen) {
    const double count = std::exchange(table[column], 0);
    format.nonzeros += count / size;
    if (count > 1 + kCommonShare * size) {
      common.push_back(column);
      format.common_nonzeros += count / size;
    } else {
      format.rare_overlap += count * (count - 1) / (size * size);
    }
  }
  std::sort(common.begin(), common.end());
  for (const std::int32_t column : common) table[column] = std::int32_t(++format.common);
}

/// Copies a sparse row with its features renumbered, common features first, and returns how many
/// those are.
template <class T>
std::int32_t put_common_first(const RowFormat& format, const T* values, const std::int32_t* columns,
                              Index size, T* to_values, std::int32_t* to_columns) {
  const std::int32_t* rank = format.common_rank.get();
  Index common = 0;
  for (Index k = 0; k < size; ++k) common += Index(rank[columns[k]] != 0);
  for (Index k = 0, front = 0, back = common; k < size; ++k) {
    const std::int32_t number = rank[columns[k]];
    const Index is_common = Index(number != 0), at = back + is_common * (front - back);
    to_values[at] = values[k];
    to_columns[at] = number - 1 + std::int32_t((1 - is_common) * (1 + format.common + columns[k]));
    front += is_common;
    back += 1 - is_common;
  }
  return std::int32_t(common);
}

}  // namespace

RowFormat median_centre(const Input& x, const std::vector<RowId>& sample) {
  RowFormat format;
  format.cols = x.cols();
  // A column whose median is not zero is stored in one of the first half of the rows.
  BlockReader reader(x);
  const Span<DoubleRow> rows = reader.read(sample);
  std::vector<std::int32_t> candidates = x.is_sparse() ? std::vector<RowId>() : all_rows(x.cols());
  for (const DoubleRow& row : rows.part(0, x.is_sparse() ? rows.size / 2 + 1 : 0)) {
    const auto added = candidates.insert(candidates.end(), row.columns, row.columns + row.size);
    std::inplace_merge(candidates.begin(), added, candidates.end());
    candidates.erase(std::unique(candidates.begin(), candidates.end()), candidates.end());
  }
  std::vector<Lanes> table(rows.size);
  std::vector<Index> next(rows.size);
  for (Index first = 0; first < length(candidates); first += Lanes::SizeAtCompileTime) {
    const Span<std::int32_t> columns = Span(candidates).part(first, Lanes::SizeAtCompileTime);
    for (Index s = 0; s < rows.size; ++s) table[s] = values_at(rows[s], columns, next[s]);
    const Lanes medians = median_of(table);
    for (Index c = 0; c < columns.size; ++c) {
      if (medians[c] == 0) continue;
      format.centre_columns.push_back(columns[c]);
      format.centre_values.push_back(medians[c]);
    }
  }
  return format;
}

std::vector<RowId> spread_sample(Span<RowId> rows, Index count) {
  std::vector<RowId> sample;
  for (Index s = 0; s < count; ++s) sample.push_back(rows[(2 * s + 1) * rows.size / (2 * count)]);
  return sample;
}

double RowFormat::dot_cycles(std::size_t value_bytes) const {
  const double lanes = 64 / double(value_bytes);
  if (!sparse) return double(cols) / (2 * lanes);
  // A sparse product loads a panel line for every multiplication; a dense one reuses it six times.
  return 1.3 * (common_nonzeros + 4) / lanes + 2.5 * rare_overlap +
         0.05 * (nonzeros - common_nonzeros);
}

RowFormat centred_on(const std::vector<double>& centre, Index cols) {
  RowFormat format;
  format.cols = cols;
  for (std::int32_t j = 0; j < length(centre); ++j) {
    if (centre[j] == 0) continue;
    format.centre_columns.push_back(j);
    format.centre_values.push_back(centre[j]);
  }
  return format;
}

RowFormat choose_format(const Input& x, Span<RowId> rows, bool centre) {
  const Index sample_size = std::min<Index>(31, rows.size / 32) | 1;
  return choose_format(
      x, rows,
      centre ? median_centre(x, spread_sample(rows, sample_size)) : centred_on({}, x.cols()));
}

RowFormat choose_format(const Input& x, Span<RowId> rows, RowFormat format) {
  measure_sparsity(x, spread_sample(rows, std::min<Index>(256, rows.size / 16 + 3)), format);
  const double dense_cycles = format.dot_cycles(4);
  format.sparse = true;
  format.sparse = format.dot_cycles(4) < dense_cycles && 2 * format.nonzeros < double(format.cols);
  return format;
}

std::vector<double> dense_centre(const RowFormat& format) {
  std::vector<double> centre(format.cols);
  for (Index c = 0; c < length(format.centre_columns); ++c) {
    centre[format.centre_columns[c]] = format.centre_values[c];
  }
  return centre;
}

template <class T>
void RowStore<T>::add(const Input& x, const RowFormat& format, Span<RowId> rows,
                      compute::Row<T>* out, Context& context) {
  const Index cols = format.cols;
  const bool scan_all_columns = !format.sparse || !x.is_sparse();
  const std::vector<double> centre =
      scan_all_columns ? dense_centre(format) : std::vector<double>();
  const double cycles = 20 + 2 * std::max(x.row_size(), format.row_size());

  if (!format.sparse) {
    T* block = values_.emplace_back(rows.size * cols).data();
    context.parallel_ranges(rows.size, cycles, 16, [&](Index begin, Index end, int) {
      RowReader reader(x);
      for (Index i = begin; i < end; ++i) {
        const double* from = reader.read_dense(rows[i]);
        T* to = block + i * cols;
        for (Index j = 0; j < cols; ++j) to[j] = T(from[j] - centre[j]);
        out[i] = {to, nullptr, std::int32_t(cols), 0, squared_norm(to, cols)};
      }
    });
    return;
  }

  // Sizes are known only afterwards, so each chunk of rows gets storage of its own.
  const Index chunk = 1 + Index(1e5 / cycles), chunks = (rows.size + chunk - 1) / chunk;
  const Index first = length(values_);
  values_.resize(first + chunks);
  columns_.resize(first + chunks);
  context.parallel_for(chunks, cycles * double(rows.size), [&](Index c, int) {
    RowReader reader(x);
    const Span<RowId> part = rows.part(c * chunk, chunk);
    compute::Row<T>* described = out + c * chunk;
    std::vector<T> values;
    std::vector<std::int32_t> columns;
    Index used = 0;
    for (Index i = 0; i < part.size; ++i) {
      const RowView row = reader.read(part[i]);
      const Index start = used, most = used + row.size + length(format.centre_columns) + 1;
      if (most > length(values)) {
        values.resize(2 * most);
        columns.resize(2 * most);
      }
      const auto keep_if_nonzero = [&used, to = values.data(), at = columns.data()](Index j,
                                                                                    double value) {
        to[used] = T(value);
        at[used] = std::int32_t(j);
        used += value != 0;
      };
      if (scan_all_columns) {
        for (Index j = 0; j < cols; ++j) keep_if_nonzero(j, row.values[j] - centre[j]);
      } else {
        subtract_centre(row, format, keep_if_nonzero);
      }
      described[i].size = std::int32_t(used - start);
    }
    T* kept_values = values_[first + c].reserve(used);
    std::int32_t* kept_columns = columns_[first + c].reserve(used);
    for (Index i = 0, at = 0; i < part.size; ++i) {
      const std::int32_t size = described[i].size;
      const std::int32_t common = put_common_first(format, &values[at], &columns[at], size,
                                                   kept_values + at, kept_columns + at);
      described[i] = {kept_values + at, kept_columns + at, size, common,
                      squared_norm(&values[at], size)};
      at += size;
    }
  });
}

template <class T>
void RowStore<T>::clear() {
  values_.clear();
  columns_.clear();
}

template class RowStore<float>;
template class RowStore<double>;

}  // namespace ldfcore
