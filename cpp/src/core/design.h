// The design matrix of the linear methods: the caller's rows, less a centre, read in place.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "compute/routines.h"
#include "core/algebra.h"
#include "core/input.h"

namespace ldfcore {

using DoubleRow = compute::Row<double>;

/// Reads several rows at a time as doubles, in place where it can. They last until the next call.
class BlockReader {
 public:
  explicit BlockReader(const Input& input) : input_(input) {}

  /// How many rows to ask for at a time, for converted copies to stay in cache.
  static Index block_size(const Input& input);
  Span<DoubleRow> read(Span<RowId> ids);

 private:
  const Input& input_;
  Buffer<DoubleRow> rows_;
  Buffer<double> values_;
  Buffer<std::int32_t> columns_;
};

/// Calls use(position of the first, rows) on blocks of rows[begin, end).
template <class Use>
void for_each_block(const Input& x, Span<RowId> rows, Index begin, Index end, const Use& use) {
  BlockReader reader(x);
  const Index block = BlockReader::block_size(x);
  for (; begin < end; begin += block)
    use(begin, reader.read(rows.part(begin, std::min(block, end - begin))));
}

/// 0, 1, ..., count - 1.
std::vector<RowId> all_rows(Index count);

/// x less the centre, in CSR form.
Samples centred_copy(const Input& x, const std::vector<double>& centre);

class Design {
 public:
  enum class Centring : std::uint8_t {
    none,
    offsets,  ///< Only columns that lie far from zero for their spread.
    all,      ///< Sparse input is still treated as with `offsets`.
  };

  /// The centre is the median of a sample of `rows`.
  Design(const Input& x, Span<RowId> rows, Centring centring);
  Design(const Input& x, std::vector<double> centre);

  /// For methods that visit the rows many times and out of order: copies column-major input by
  /// rows, and dense input that is mostly zeros to CSR, which takes at most half its memory.
  void prefer_rows(Context& context);

  /// A copy with each column multiplied by its factor.
  Design scaled(const Vector& factors, Context& context) const;

  Index cols() const { return input_.cols(); }
  double row_size() const { return input_.row_size(); }
  /// The rows to read, from which pending_centre() has yet to be subtracted unless it is null.
  const Input& input() const { return input_; }
  const double* pending_centre() const { return pending_ ? centre_.data() : nullptr; }
  /// Empty if it is zero.
  const std::vector<double>& centre() const { return centre_; }
  /// The intercept on raw rows of the hyperplane that has `bias` on centred ones.
  double raw_intercept(const double* w, double bias) const;

  /// The estimated cycles of one row in multiply().
  double row_cycles() const { return 8 + row_size() * (input_.is_sparse() ? 1.5 : 0.6); }
  /// out[k] = row rows[k] . w
  void multiply(Span<RowId> rows, const double* w, double* out, Context& context) const;
  /// sum_k factors[k] * row rows[k]
  Vector add_rows(Span<RowId> rows, const double* factors, Context& context) const;
  /// |row rows[k]|^2, which is not finite if the row is not.
  Vector squared_norms(Span<RowId> rows, Context& context) const;

 private:
  void adopt(Samples copy);
  bool is_mostly_zeros() const;
  void compress(Context& context);

  Input input_;
  std::vector<double> centre_;
  bool pending_ = false;
  std::shared_ptr<const void> copy_;
};

/// Runs add(begin, end, part) on consecutive parts of [0, count) across threads, and returns the
/// sum of the parts, each of `size` values. The split ignores the thread count, so the sum does
/// too.
Vector sum_in_parts(Index count, double cycles_each, Index size, Context& context,
                    const std::function<void(Index, Index, double*)>& add);

}  // namespace ldfcore
