#include "core/moments.h"

namespace ldfcore {

ColumnMoments column_moments(const Design& x, Span<RowId> rows, const double* weights,
                             const int* groups, Index group_count, Context& context) {
  const Index cols = x.cols();
  const auto group_of = [&](RowId row) { return groups == nullptr ? 0 : groups[row]; };
  const auto for_each_row = [&](Index size, const auto& use) {
    return sum_in_parts(
        rows.size, 2 * x.row_cycles(), size, context, [&](Index begin, Index end, double* sum) {
          for_each_block(x.input(), rows, begin, end, [&](Index first, Span<DoubleRow> block) {
            for (const DoubleRow& row : block) {
              use(row, weights[rows[first]], group_of(rows[first]), sum);
              ++first;
            }
          });
        });
  };

  ColumnMoments out{Vector::Zero(group_count), Matrix(group_count, cols), {}};
  for (const RowId row : rows) out.counts[group_of(row)] += weights[row];
  const auto add = compute::vector_routines().add_rows;
  map(out.means.values) = for_each_row(
      group_count * cols, [&](const DoubleRow& row, double weight, int group, double* sum) {
        add(&row, 1, x.pending_centre(), &weight, sum + group * cols);
      });
  map(out.means).array().colwise() /= out.counts.array();

  Matrix raw_means = out.means;
  if (x.pending_centre() != nullptr) map(raw_means).rowwise() += map(x.centre()).transpose();
  out.squares =
      for_each_row(cols, [&](const DoubleRow& row, double weight, int group, double* sum) {
        const double* mean = raw_means.row(group);
        if (row.columns == nullptr) {
          for (Index j = 0; j < cols; ++j)
            sum[j] += weight * (row.values[j] - mean[j]) * (row.values[j] - mean[j]);
        } else {
          // (v - m)^2 - m^2: the second term is added back below for stored and absent entries
          // alike.
          for (Index k = 0; k < row.size; ++k) {
            sum[row.columns[k]] +=
                weight * row.values[k] * (row.values[k] - 2 * mean[row.columns[k]]);
          }
        }
      });
  if (x.input().is_sparse()) {
    for (Index g = 0; g < group_count; ++g)
      out.squares += out.counts[g] * row_of(out.means, g).cwiseAbs2();
    out.squares = out.squares.cwiseMax(0.0);
  }
  return out;
}

ColumnMoments raw_column_moments(const Input& x, const Targets& targets, Context& context,
                                 bool by_class) {
  const Design design(x, targets.rows, Design::Centring::all);
  ColumnMoments moments = column_moments(design, targets.rows, targets.sample_weight.data(),
                                         by_class ? targets.class_of.data() : nullptr,
                                         by_class ? targets.class_count() : 1, context);
  if (!design.centre().empty()) map(moments.means).rowwise() += map(design.centre()).transpose();
  return moments;
}

}  // namespace ldfcore
