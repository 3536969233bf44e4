#include "core/affine_map.h"

#include <algorithm>

namespace ldfcore {

void AffineMap::for_each(const MatrixView& x, const RunOptions& options,
                         const std::function<void(Index, Matrix&)>& use) const {
  const Input input(x, weights_.cols);
  Context context(options);
  projection_.for_each(input, all_rows(x.rows()), context, [&](Index first, Matrix& values) {
    if (values.cols == 1) {
      map(values.values).array() += offsets_[0];
    } else {
      for (Index i = 0; i < values.rows; ++i) row_of(values, i) += map(offsets_);
    }
    // A NaN or an infinity in a row reaches its values, so only then need the input be searched.
    if (!std::isfinite(map(values.values).sum())) {
      Context search(RunOptions{1, {}});
      input.require_finite(search);
      refuse("the scores of X overflow");
    }
    use(first, values);
  });
}

Matrix AffineMap::of(const MatrixView& x, const RunOptions& options) const {
  Matrix out(std::max<Index>(x.rows(), 0), weights_.rows);
  for_each(x, options, [&](Index first, const Matrix& values) {
    std::copy(values.values.begin(), values.values.end(), out.row(first));
  });
  return out;
}

}  // namespace ldfcore
