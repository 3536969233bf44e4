#include "core/distinct.h"

#include <algorithm>
#include <cstring>

#include "core/check.h"

namespace ldfcore {
namespace {

constexpr std::uint64_t kGolden = 0x9E3779B97F4A7C15;

bool equal_rows(const RowView& a, const RowView& b) {
  if (a.columns == nullptr) return std::equal(a.values, a.values + a.size, b.values);
  for (Index i = 0, j = 0;; ++i, ++j) {
    while (i < a.size && a.values[i] == 0) ++i;
    while (j < b.size && b.values[j] == 0) ++j;
    if (i == a.size || j == b.size) return i == a.size && j == b.size;
    if (a.columns[i] != b.columns[j] || a.values[i] != b.values[j]) return false;
  }
}

}  // namespace

std::uint64_t hash_row(const RowView& row, int class_number) {
  std::uint64_t hash = kGolden * std::uint64_t(class_number);
  for (Index k = 0; k < row.size; ++k) {
    const double value = row.values[k] + 0.0;  // Turns -0 into 0.
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    const std::uint64_t mixed = (bits ^ (bits >> 40)) * (kGolden * (2 * row.column(k) + 1));
    hash += mixed ^ (mixed >> 29);
  }
  return hash * kGolden;
}

DistinctRows find_distinct_rows(const Input& x, const Targets& targets, Context& context) {
  const std::vector<RowId>& rows = targets.rows;
  std::vector<std::uint64_t> hashes(x.rows());
  context.parallel_ranges(
      length(rows), 10 + 2 * x.row_size(), 16, [&](Index begin, Index end, int) {
        RowReader reader(x);
        for (Index k = begin; k < end; ++k) {
          hashes[rows[k]] = hash_row(reader.read(rows[k]), targets.class_of[rows[k]]);
        }
      });

  // An open-addressed table of the last row of each group.
  int bits = 1;
  while ((Index(1) << bits) < 2 * length(rows)) ++bits;
  std::vector<RowId> table(std::size_t(1) << bits, -1);
  DistinctRows distinct{{}, std::vector<RowId>(x.rows(), -1)};
  RowReader reader(x), other(x);
  for (const RowId row : rows) {
    if (row % 4096 == 0) context.monitor().checkpoint();
    std::size_t slot = hashes[row] >> (64 - bits);
    while (table[slot] >= 0 && hashes[table[slot]] != hashes[row])
      slot = (slot + 1) & (table.size() - 1);
    const RowId last = table[slot];
    if (last >= 0 && targets.class_of[last] == targets.class_of[row] &&
        equal_rows(reader.read(row), other.read(last))) {
      distinct.next[last] = row;
    } else {
      distinct.rows.push_back(row);
    }
    table[slot] = row;
  }
  return distinct;
}

}  // namespace ldfcore
