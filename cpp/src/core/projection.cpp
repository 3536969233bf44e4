#include "core/projection.h"

#include <algorithm>

namespace ldfcore {
namespace {

/// Up to this many directions are quicker one at a time than padded to a panel.
constexpr Index kFewDirections = 2;

}  // namespace

void Projection::pack() const {
  std::vector<DoubleRow> rows;
  for (Index j = 0; j < directions_.rows; ++j)
    rows.push_back({directions_.row(j), nullptr, std::int32_t(directions_.cols), 0, 0});
  RowFormat format;
  format.cols = directions_.cols;
  panels_ = packer_.pack(format, rows);
}

void Projection::for_each(const Input& x, Span<RowId> rows, Context& context,
                          const std::function<void(Index, Matrix&)>& use) const {
  const Index count = directions_.rows, stride = round_up(count, 8);
  if (count > kFewDirections) std::call_once(packed_, [this] { pack(); });
  const Index block = std::min(
      rows.size, round_up(std::min(BlockReader::block_size(x), 48 + 8192 / (count + 1)), 6));
  const double cycles =
      10 + 4 * double(count) + x.row_size() * (0.6 + double(count) / (x.is_sparse() ? 4 : 16));
  context.parallel_ranges(rows.size, cycles, block, [&](Index begin, Index end, int) {
    BlockReader reader(x);
    const Buffer<double> scratch(block * (count <= kFewDirections ? 1 : stride));
    Matrix values;
    for (; begin < end; begin += block) {
      const Span<DoubleRow> read = reader.read(rows.part(begin, std::min(block, end - begin)));
      if (values.rows != read.size) values = Matrix(read.size, count);
      if (count > kFewDirections) {
        compute::routines<double>().product(read.data, read.size, 1, panels_, scratch.data(),
                                            stride, false);
        for (Index i = 0; i < read.size; ++i)
          std::copy_n(scratch.data() + i * stride, count, values.row(i));
      }
      for (Index j = 0; count <= kFewDirections && j < count; ++j) {
        compute::vector_routines().dots(read.data, read.size, 0, nullptr, directions_.row(j),
                                        scratch.data());
        for (Index i = 0; i < read.size; ++i) values(i, j) = scratch.data()[i];
      }
      use(begin, values);
    }
  });
}

Matrix Projection::of(const Input& x, Span<RowId> rows, Context& context) const {
  Matrix out(rows.size, directions_.rows);
  for_each(x, rows, context, [&](Index first, const Matrix& values) {
    std::copy(values.values.begin(), values.values.end(), out.row(first));
  });
  return out;
}

Matrix times_transposed(const MatrixView& a, const Matrix& b, Context& context) {
  if (a.rows() == 0 || a.cols() == 0) return {a.rows(), b.rows};
  return Projection(b).of(Input(a), all_rows(a.rows()), context);
}

}  // namespace ldfcore
