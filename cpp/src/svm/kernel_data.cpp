#include "svm/kernel_data.h"

#include <algorithm>
#include <utility>

#include "core/check.h"

namespace ldfcore {

KernelData::KernelData(const Input& input, Kernel chosen, Span<RowId> rows, Context& context)
    : x(input), kernel(std::move(chosen)), scales(input.rows()) {
  if (!has_formula(kernel)) {
    context.parallel_ranges(rows.size, x.row_size(), 1, [&](Index begin, Index end, int) {
      EntryReader entry(kernel, x, x);
      for (const RowId row : rows.part(begin, end - begin)) {
        entry.select_row(row);
        scales[row] = std::sqrt(std::abs(entry(row)));
        require_no_overflow(kernel, scales[row]);
      }
    });
    return;
  }

  format = choose_format(x, rows, ignores_shifts(kernel));
  std::vector<compute::Row<float>> stored(rows.size);
  float_store.add(x, format, rows, stored.data(), context);
  std::vector<double> norms(rows.size);
  for (Index k = 0; k < rows.size; ++k) norms[k] = stored[k].squared_norm;
  double largest = *std::max_element(norms.begin(), norms.end());
  const bool in_float_range = largest > 1e-20 && largest < 1e20;
  if (!in_float_range) {
    norms = squared_norms(x, format, rows, context);
    largest = *std::max_element(norms.begin(), norms.end());
  }

  terms = kernel_terms(kernel, largest);
  for (Index k = 0; k < rows.size; ++k) scales[rows[k]] = rounding_scale(terms, norms[k]);
  const double largest_scale = rounding_scale(terms, largest);
  require_no_overflow(kernel, largest_scale);

  if (in_float_range && fits_float32(terms, largest_scale)) {
    float_rows.resize(x.rows());
    for (Index k = 0; k < rows.size; ++k) float_rows[rows[k]] = stored[k];
  } else {
    float_store.clear();
  }
}

void EntryReader::select_row(Index i) {
  const MatrixView::Storage& storage = left_.view().storage();
  if (kernel_.type == KernelType::custom || left_.is_sparse()) {
    row_ = left_reader_.read_dense(i);
  } else if (const auto* floats = std::get_if<MatrixView::Dense<float>>(&storage)) {
    float_row_ = floats->values + i * floats->row_stride;
    step_ = floats->col_stride;
  } else {
    const auto& doubles = std::get<MatrixView::Dense<double>>(storage);
    row_ = doubles.values + i * doubles.row_stride;
    step_ = doubles.col_stride;
  }
}

double EntryReader::call_function(Index j) {
  const double value = kernel_.function(row_, right_reader_.read_dense(j), left_.cols());
  require(std::isfinite(value), "the kernel function returned ", value);
  return value;
}

}  // namespace ldfcore
