// Equal rows of one class act as one row of their total weight, so solvers see them only once.
#pragma once

#include <vector>

#include "core/input.h"
#include "core/targets.h"

namespace ldfcore {

struct DistinctRows {
  std::vector<RowId> rows;  // The first of each group, ascending.
  std::vector<RowId> next;  // For every input row the next one of its group, or -1.
};

/// Zeros add nothing, so dense and sparse forms of a row agree.
std::uint64_t hash_row(const RowView& row, int class_number);

DistinctRows find_distinct_rows(const Input& x, const Targets& targets, Context& context);

}  // namespace ldfcore
