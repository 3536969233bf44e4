#include "svm/kernel_data.h"

#include <algorithm>
#include <utility>

#include "core/check.h"

namespace ldfcore {

namespace {

std::shared_ptr<PreparedRows> prepare(const Input& x, const Kernel& kernel, Span<RowId> ids,
                                      Context& context) {
  auto out = std::make_shared<PreparedRows>();
  if (!has_formula(kernel)) return out;
  out->format = choose_format(x, ids, ignores_shifts(kernel));
  std::vector<double> norms(ids.size);
  const auto centred = [&] {
    return Design(
        x, out->format.centre_columns.empty() ? std::vector<double>() : dense_centre(out->format));
  };
  if (kernel.type == KernelType::linear) {
    out->design = centred();
  } else {
    std::vector<compute::Row<float>> stored(ids.size);
    out->store.add(x, out->format, ids, stored.data(), context);
    out->floats.resize(x.rows());
    for (Index k = 0; k < ids.size; ++k)
      out->floats[ids[k]] = stored[k], norms[k] = stored[k].squared_norm;
  }
  if (!within_float32(map(norms).maxCoeff())) {
    out->floats = {};
    out->store.clear();
    norms = to_std((out->design ? *out->design : centred()).squared_norms(ids, context));
  }
  out->largest_squared_norm = map(norms).maxCoeff();
  out->squared_norms.resize(x.rows());
  for (Index k = 0; k < ids.size; ++k) out->squared_norms[ids[k]] = norms[k];
  return out;
}

}  // namespace

KernelData::KernelData(const Input& input, Kernel chosen, Span<RowId> ids, Context& context,
                       const KernelData* like)
    : x(input),
      kernel(std::move(chosen)),
      scales(input.rows()),
      rows(like != nullptr ? like->rows : prepare(x, kernel, ids, context)) {
  if (has_formula(kernel)) {
    terms = kernel_terms(kernel, rows->largest_squared_norm);
    for (const RowId row : ids) scales[row] = rounding_scale(terms, rows->squared_norms[row]);
    const double largest_scale = rounding_scale(terms, rows->largest_squared_norm);
    require_no_overflow(kernel, largest_scale);
    allows_float32 = !rows->floats.empty() && fits_float32(terms, largest_scale);
    return;
  }
  context.parallel_ranges(
      ids.size, kernel.function ? x.row_size() : 50, 1, [&](Index begin, Index end, int) {
        EntryReader entry(kernel, x, x);
        for (const RowId row : ids.part(begin, end - begin)) {
          entry.select_row(row);
          entry.for_each(Span(&row, 1),
                         [&](Index, double value) { scales[row] = std::sqrt(std::abs(value)); });
          require_no_overflow(kernel, scales[row]);
        }
      });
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
