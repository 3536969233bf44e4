#include "core/design.h"

#include <algorithm>
#include <numeric>

#include "core/rows.h"

namespace ldfcore {
namespace {

std::vector<double> choose_centre(const Input& x, Span<RowId> rows, Design::Centring centring) {
  if (centring == Design::Centring::none) return {};
  const bool all = centring == Design::Centring::all && !x.is_sparse();
  const std::vector<RowId> sample = spread_sample(
      rows, std::min<Index>(31, std::max(rows.size / 8, std::min<Index>(rows.size, 5))) | 1);
  const RowFormat median = median_centre(x, sample);
  if (median.centre_columns.empty() || (!all && rows.size < 2)) return {};
  std::vector<double> centre = dense_centre(median);
  if (all) return centre;

  Vector spread = Vector::Zero(x.cols());
  RowReader reader(x);
  for (const RowId id : spread_sample(rows, std::min<Index>(rows.size, 64))) {
    const RowView row = reader.read(id);
    if (row.columns == nullptr) {
      spread = spread.cwiseMax(
          (Eigen::Map<const Vector>(row.values, row.size) - map(centre)).cwiseAbs());
    } else {
      subtract_centre(row, median, [&](Index j, double value) {
        spread[j] = std::max(spread[j], std::abs(value));
      });
    }
  }
  bool any = false;
  for (const Index j : median.centre_columns) {
    if (std::abs(centre[j]) <= 4 * spread[j]) centre[j] = 0;
    any = any || centre[j] != 0;
  }
  return any ? centre : std::vector<double>();
}

template <class Value>
void read_block(const MatrixView::Dense<Value>& x, Span<RowId> ids, Index cols, DoubleRow* rows,
                Buffer<double>& values, Buffer<std::int32_t>& /*columns*/) {
  if constexpr (std::is_same_v<Value, double>) {
    if (x.col_stride == 1) {
      for (Index i = 0; i < ids.size; ++i)
        rows[i] = {x.values + ids[i] * x.row_stride, nullptr, std::int32_t(cols), 0, 0};
      return;
    }
  }
  double* to = values.reserve(ids.size * cols);
  for (Index i = 0; i < ids.size; ++i) rows[i] = {to + i * cols, nullptr, std::int32_t(cols), 0, 0};
  if constexpr (std::is_same_v<Value, float>) {
    if (x.col_stride == 1) {
      const auto widen = compute::vector_routines().widen;
      for (Index i = 0; i < ids.size; ++i)
        widen(x.values + ids[i] * x.row_stride, cols, to + i * cols);
      return;
    }
  }
  // A few columns at a time, so that column-major input is read in long runs.
  for (Index first = 0; first < cols; first += 8) {
    const Index last = std::min(cols, first + 8);
    for (Index i = 0; i < ids.size; ++i) {
      const Value* from = x.values + ids[i] * x.row_stride;
      for (Index j = first; j < last; ++j) to[i * cols + j] = from[j * x.col_stride];
    }
  }
}

template <class To, class From>
const To* converted(const From* from, Index size, To*& scratch) {
  if constexpr (std::is_same_v<To, From>) {
    return from != nullptr ? from : scratch;
  } else {
    for (Index k = 0; k < size; ++k) scratch[k] = To(from[k]);
    return (scratch += size) - size;
  }
}

template <class Value, class Int>
void read_block(const MatrixView::Csr<Value, Int>& x, Span<RowId> ids, Index /*cols*/,
                DoubleRow* rows, Buffer<double>& values, Buffer<std::int32_t>& columns) {
  Index entries = 0;
  if constexpr (sizeof(Value) == 4 || sizeof(Int) == 8) {
    for (const RowId id : ids) entries += x.offsets[id + 1] - x.offsets[id];
  }
  double* value_scratch = values.reserve(entries);
  std::int32_t* column_scratch = columns.reserve(entries);
  for (Index i = 0; i < ids.size; ++i) {
    const Index begin = x.offsets[ids[i]];
    const auto size = std::int32_t(x.offsets[ids[i] + 1] - begin);
    rows[i] = {converted(x.values + begin, size, value_scratch),
               converted(x.columns + begin, size, column_scratch), size, size, 0};
  }
}

}  // namespace

Index BlockReader::block_size(const Input& input) {
  return std::clamp<Index>(Index(32768 / (1 + input.row_size())), 8, 256);
}

Span<DoubleRow> BlockReader::read(Span<RowId> ids) {
  DoubleRow* rows = rows_.reserve(ids.size);
  std::visit([&](const auto& x) { read_block(x, ids, input_.cols(), rows, values_, columns_); },
             input_.view().storage());
  return {rows, ids.size};
}

Samples centred_copy(const Input& x, const std::vector<double>& centre) {
  const RowFormat format = centred_on(centre, x.cols());
  Samples copy{x.rows(), x.cols(), {}, {}, {0}};
  std::vector<double> values;
  RowReader reader(x);
  for (Index i = 0; i < x.rows(); ++i) {
    subtract_centre(reader.read(i), format, [&](Index j, double value) {
      copy.columns.push_back(j);
      values.push_back(value);
    });
    copy.offsets.push_back(length(values));
  }
  copy.values = std::move(values);
  return copy;
}

std::vector<RowId> all_rows(Index count) {
  std::vector<RowId> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

Design::Design(const Input& x, Span<RowId> rows, Centring centring)
    : Design(x, choose_centre(x, rows, centring)) {}

Design::Design(const Input& x, std::vector<double> centre) : input_(x), centre_(std::move(centre)) {
  if (centre_.empty()) return;
  if (!map(centre_).allFinite()) {
    Context context(RunOptions{});
    x.require_finite(context);
  }
  pending_ = !x.is_sparse();
  if (!pending_) adopt(centred_copy(x, centre_));
}

void Design::adopt(Samples copy) {
  const auto held = std::make_shared<Samples>(std::move(copy));
  input_ = Input(held->view());
  copy_ = held;
}

bool Design::is_mostly_zeros() const {
  if (input_.is_sparse() || cols() < 64 || input_.rows() * cols() >= INT32_MAX) return false;
  const std::vector<RowId> sample =
      spread_sample(all_rows(input_.rows()), std::clamp<Index>(100'000 / cols(), 4, 64));
  RowReader reader(input_);
  Index nonzeros = 0;
  for (const RowId row : sample) {
    const double* values = reader.read_dense(row);
    for (Index j = 0; j < cols(); ++j) nonzeros += Index(values[j] != (pending_ ? centre_[j] : 0));
  }
  return 12 * double(nonzeros) <
         0.5 * double(sample.size()) * input_.bytes() / double(input_.rows());
}

void Design::compress(Context& context) {
  struct Csr {
    Buffer<double> values;
    Buffer<std::int32_t> columns;
    std::vector<std::int32_t> offsets;
  };
  const auto csr = std::make_shared<Csr>();
  const std::vector<RowId> rows = all_rows(input_.rows());
  const std::vector<double> centre = pending_ ? centre_ : std::vector<double>(cols());
  const auto for_each_row = [&](const auto& use) {
    context.parallel_ranges(
        length(rows), 2 * double(cols()), 256, [&](Index begin, Index end, int) {
          for_each_block(input_, rows, begin, end, [&](Index first, Span<DoubleRow> block) {
            for (const DoubleRow& row : block) use(first++, row.values);
          });
        });
  };
  csr->offsets.resize(rows.size() + 1);
  for_each_row([&](Index i, const double* values) {
    csr->offsets[i + 1] = std::int32_t(
        (Eigen::Map<const Vector>(values, cols()).array() != map(centre).array()).count());
  });
  std::partial_sum(csr->offsets.begin(), csr->offsets.end(), csr->offsets.begin());
  double* to = csr->values.reserve(csr->offsets.back());
  std::int32_t* columns = csr->columns.reserve(csr->offsets.back());
  for_each_row([&](Index i, const double* values) {
    for (Index j = 0, at = csr->offsets[i], end = csr->offsets[i + 1]; at < end; ++j) {
      to[at] = values[j] - centre[j];
      columns[at] = std::int32_t(j);
      at += Index(values[j] != centre[j]);
    }
  });
  input_ = Input(
      MatrixView::csr(to, columns, csr->offsets.data(), length(rows), cols(), csr->offsets.back()));
  copy_ = csr;
  pending_ = false;
}

void Design::prefer_rows(Context& context) {
  if (is_mostly_zeros()) {
    compress(context);
  } else if (!input_.has_contiguous_rows()) {
    adopt(input_.gather(all_rows(input_.rows()), context));
  }
}

Design Design::scaled(const Vector& factors, Context& context) const {
  Samples copy = input_.gather(all_rows(input_.rows()), context);
  std::visit(
      [&](auto& values) {
        for (Index k = 0; k < length(values); ++k)
          values[k] *= factors[copy.is_sparse() ? copy.columns[k] : k % cols()];
      },
      copy.values);
  Design out = *this;
  out.adopt(std::move(copy));
  if (!centre_.empty()) map(out.centre_).array() *= factors.array();
  return out;
}

double Design::raw_intercept(const double* w, double bias) const {
  return bias - map(centre_).dot(Eigen::Map<const Vector>(w, length(centre_)));
}

void Design::multiply(Span<RowId> rows, const double* w, double* out, Context& context) const {
  const auto dots = compute::vector_routines().dots;
  context.parallel_ranges(
      rows.size, row_cycles(), row_size() > 4096 ? 8 : 256, [&](Index begin, Index end, int) {
        for_each_block(input_, rows, begin, end, [&](Index first, Span<DoubleRow> block) {
          dots(block.data, block.size, 0, pending_centre(), w, out + first);
        });
      });
}

Vector Design::add_rows(Span<RowId> rows, const double* factors, Context& context) const {
  const auto add = compute::vector_routines().add_rows;
  return sum_in_parts(
      rows.size, row_cycles(), cols(), context, [&](Index begin, Index end, double* sum) {
        for_each_block(input_, rows, begin, end, [&](Index first, Span<DoubleRow> block) {
          add(block.data, block.size, pending_centre(), factors + first, sum);
        });
      });
}

Vector Design::squared_norms(Span<RowId> rows, Context& context) const {
  Vector norms(rows.size);
  context.parallel_ranges(rows.size, row_cycles(), 64, [&](Index begin, Index end, int) {
    for_each_block(input_, rows, begin, end, [&](Index first, Span<DoubleRow> block) {
      for (const DoubleRow& row : block) {
        const Eigen::Map<const Vector> values(row.values, row.size);
        norms[first++] = pending_ ? (values - map(centre_)).squaredNorm() : values.squaredNorm();
      }
    });
  });
  return norms;
}

Vector sum_in_parts(Index count, double cycles_each, Index size, Context& context,
                    const std::function<void(Index, Index, double*)>& add) {
  // Each part must outweigh its own sum, and all sums together stay within 64 MB.
  const double cycles = cycles_each * double(count);
  const double most =
      std::min({64.0, double(count), cycles / (1e5 + 16 * double(size)), 8e6 / double(size)});
  Index parts = 1;
  while (double(2 * parts) <= most) parts *= 2;
  const Index stride = round_up(size, 8) + 8;
  Vector sums(parts == 1 ? size : parts * stride);
  const Index chunk = 1 + Index(2e7 / cycles_each);
  context.parallel_for(parts, cycles, [&](Index part, int) {
    double* sum = sums.data() + part * stride;
    std::fill_n(sum, size, 0.0);
    const Index end = count * (part + 1) / parts;
    for (Index begin = count * part / parts; begin < end; begin += chunk) {
      add(begin, std::min(end, begin + chunk), sum);
      if (begin + chunk < end) context.monitor().checkpoint();
    }
  });
  if (parts == 1) return sums;
  Vector total = sums.head(size);
  for (Index part = 1; part < parts; ++part) total += sums.segment(part * stride, size);
  return total;
}

}  // namespace ldfcore
