#include "svm/kernel_matrix.h"

#include <algorithm>
#include <array>

#include "core/check.h"
#include "core/panels.h"

namespace ldfcore {
namespace {

using compute::kLine;
using compute::Panels;
using compute::Row;

/// Copies the lower triangle onto the upper one.
template <class T>
void mirror(T* block, Index size, Index stride) {
  constexpr Index kSide = 16;
  for (Index top = 0; top < size; top += kSide) {
    for (Index j = top; j < size; ++j) {
      const Index bottom = std::min(top + kSide, j);
      for (Index i = top; i < bottom; ++i) block[i * stride + j] = block[j * stride + i];
    }
  }
}

/// A kernel with a formula. Float32 rows are resident; float64 rows are prepared from the input
/// when needed, a few megabytes at a time.
template <class T>
class FormulaMatrix final : public KernelMatrix<T> {
 public:
  explicit FormulaMatrix(const KernelData& data) : data_(data) {}

  void square(Span<RowId> ids, T* out, Context& context) override {
    const Index stride = round_up(ids.size, kLine<T>);
    if (!lower_triangle_from_classes(ids, out, stride, context)) {
      const bool half = cycles() > 2;  // Mirroring costs about a cycle an entry.
      const Index batch =
          half ? std::min<Index>(batch_, data_.rows->format.sparse ? 256 : 64) : batch_;
      const Span<Row<T>> rows = load(ids, streamed_, context);
      for (Index first = 0; first < ids.size; first += batch) {
        const Index top = half ? first : 0;
        rectangle(rows.part(top, ids.size), rows.part(first, batch), out + top * stride + first,
                  stride, context);
      }
      if (!half) return;
    }
    mirror(out, ids.size, stride);
    for (Index i = 0; i < ids.size; ++i)
      std::fill(out + i * stride + ids.size, out + (i + 1) * stride, T(0));
  }

  void columns(Span<RowId> rows, Span<RowId> cols, T* const* out, Context& context) override {
    tiles_.resize(std::max<Index>(length(tiles_), context.workers()));
    for_each_tile(
        rows, cols, context, [](Index, Index) {},
        [&](Span<Row<T>> chunk, Index top, const Panels<T>& panels, Index first, int worker) {
          const Index stride =
              round_up(panels.count, kLine<T>) | kLine<T>;  // Odd: spreads over L1.
          T* tile = tiles_[worker].reserve(kChunk * stride);
          routines_.kernel_block(data_.terms, chunk.data, chunk.size, panels, tile, stride);
          for (Index j = 0; j < panels.count; ++j) {
            T* column = out[first + j] + top;
            for (Index i = 0; i < chunk.size; ++i) column[i] = tile[i * stride + j];
          }
        });
  }

  void multiply(Span<RowId> rows, Span<RowId> cols, const double* weights, double* out,
                Context& context) override {
    if (const std::optional<Design>& design = data_.rows->design) {
      // A linear kernel: X (X'weights).
      Vector values(rows.size);
      design->multiply(rows, design->add_rows(cols, weights, context).data(), values.data(),
                       context);
      Eigen::Map<Vector>(out, rows.size) += values;
      return;
    }
    T* padded = weights_.reserve(batch_);
    const auto start_batch = [&](Index first, Index count) {
      std::fill(std::copy_n(weights + first, count, padded), padded + round_up(count, kLine<T>),
                T(0));
    };
    for_each_tile(rows, cols, context, start_batch,
                  [&](Span<Row<T>> chunk, Index top, const Panels<T>& panels, Index, int) {
                    routines_.kernel_sums(data_.terms, chunk.data, chunk.size, panels, padded,
                                          out + top);
                  });
  }

  double cycles() const override { return entry_cycles(data_.rows->format, sizeof(T)); }
  bool worth_caching() const override { return !data_.rows->design && cycles() > 0.75 * sizeof(T); }

 private:
  static constexpr Index kChunk = 48;
  static constexpr bool kResident = std::is_same_v<T, float>;

  struct Loaded {
    std::vector<Row<T>> rows;
    RowStore<T> store;
  };

  /// For one batch of columns. It writes up to their padded count.
  void rectangle(Span<Row<T>> rows, Span<Row<T>> cols, T* out, Index stride, Context& context) {
    const Panels<T> panels = packer_.pack(data_.rows->format, cols);
    context.parallel_ranges(rows.size, cycles() * double(panels.count), kChunk,
                            [&](Index begin, Index end, int) {
                              routines_.kernel_block(data_.terms, &rows[begin], end - begin, panels,
                                                     out + begin * stride, stride);
                            });
  }

  /// The shared block whose rows `ids` begins with, or null.
  const ClassBlock* leading_class(Span<RowId> ids) const {
    const auto found = ids.size > 0 ? data_.class_blocks.find(ids[0]) : data_.class_blocks.end();
    if (found == data_.class_blocks.end()) return nullptr;
    const std::vector<RowId>& own = found->second->ids;
    return length(own) <= ids.size && std::equal(own.begin(), own.end(), ids.begin())
               ? found->second.get()
               : nullptr;
  }

  /// Returns false unless `ids` is two shared classes, between which little is left to compute.
  bool lower_triangle_from_classes(Span<RowId> ids, [[maybe_unused]] T* out,
                                   [[maybe_unused]] Index stride,
                                   [[maybe_unused]] Context& context) {
    const ClassBlock* a = kResident ? nullptr : leading_class(ids);
    const Index split = a == nullptr ? 0 : length(a->ids);
    const ClassBlock* b = a == nullptr ? nullptr : leading_class(ids.part(split, ids.size));
    if (b == nullptr || split + length(b->ids) != ids.size) return false;
    if constexpr (!kResident) {
      for (Index first = 0; first < split; first += batch_) {
        rectangle(b->rows, Span(a->rows).part(first, batch_), out + split * stride + first, stride,
                  context);
      }
      for (Index i = 0; i < ids.size; ++i) {
        const ClassBlock& own = i < split ? *a : *b;
        const Index top = i < split ? 0 : split;
        std::copy_n(&own.values[(i - top) * round_up(length(own.ids), 8)], i - top + 1,
                    out + i * stride + top);
      }
    }
    return true;
  }

  Span<Row<T>> load(Span<RowId> ids, Loaded& into, Context& context) {
    into.rows.resize(ids.size);
    if constexpr (kResident) {
      for (Index i = 0; i < ids.size; ++i) into.rows[i] = data_.rows->floats[ids[i]];
    } else {
      into.store.clear();
      into.store.add(data_.x, data_.rows->format, ids, into.rows.data(), context);
    }
    return into.rows;
  }

  /// Calls start_batch(first column, count) as each batch of columns is packed, and then, across
  /// threads, task(chunk of rows, its first row, panels, first column, worker).
  template <class StartBatch, class Task>
  void for_each_tile(Span<RowId> rows, Span<RowId> cols, Context& context,
                     const StartBatch& start_batch, const Task& task) {
    constexpr double kLoadedValues = 1e6;
    const Index group =
        kResident
            ? rows.size
            : round_up(1 + Index(kLoadedValues / (4 + data_.rows->format.row_size())), kChunk);
    for (Index top = 0; top < rows.size && cols.size > 0; top += group) {
      const Span<RowId> ids = rows.part(top, group);
      if (!kResident) load(ids, streamed_, context);
      for (Index first = 0; first < cols.size; first += batch_) {
        const Panels<T> panels =
            packer_.pack(data_.rows->format, load(cols.part(first, batch_), packed_, context));
        start_batch(first, panels.count);
        const double row_cycles = cycles() * double(round_up(panels.count, kLine<T>));
        context.parallel_ranges(
            ids.size, row_cycles, kChunk, [&](Index begin, Index end, int worker) {
              for (Index at = begin; at < end; at += kChunk) {
                const Index count = std::min(kChunk, end - at);
                if constexpr (kResident) {
                  std::array<Row<T>, kChunk> chunk;
                  for (Index i = 0; i < count; ++i) chunk[i] = data_.rows->floats[ids[at + i]];
                  task({chunk.data(), count}, top + at, panels, first, worker);
                } else {
                  task({&streamed_.rows[at], count}, top + at, panels, first, worker);
                }
              }
            });
        context.monitor().checkpoint();
      }
    }
  }

  const KernelData& data_;
  const compute::Routines<T>& routines_ = compute::routines<T>();
  const Index batch_ = PanelPacker<T>::batch_size(data_.rows->format);
  PanelPacker<T> packer_;
  Loaded streamed_;
  Loaded packed_;
  Buffer<T> weights_;
  std::vector<Buffer<T>> tiles_;
};

/// A precomputed or custom kernel, one entry at a time.
class EntryMatrix final : public KernelMatrix<double> {
 public:
  explicit EntryMatrix(const KernelData& data) : data_(data) {}

  void square(Span<RowId> ids, double* out, Context& context) override {
    const Index stride = round_up(ids.size, kLine<double>);
    for (Index i = 0; i < ids.size; ++i)
      std::fill(out + i * stride + ids.size, out + (i + 1) * stride, 0.0);
    for_each_entry(ids, ids, context, [&](Index i, Index j, double k) { out[j * stride + i] = k; });
    if (data_.known_symmetric) return;
    double largest = 0;
    for (Index k = 0; k < ids.size * stride; ++k) largest = std::max(largest, std::abs(out[k]));
    for (Index i = 0; i < ids.size; ++i) {
      for (Index j = 0; j < i; ++j) {
        const double below = out[i * stride + j], above = out[j * stride + i];
        require(std::abs(below - above) <= 1e-4 * largest, "the kernel is not symmetric: K[",
                ids[i], ", ", ids[j], "] is ", below, " but K[", ids[j], ", ", ids[i], "] is ",
                above, "; average it with its transpose");
      }
    }
  }

  void columns(Span<RowId> rows, Span<RowId> cols, double* const* out, Context& context) override {
    for_each_entry(rows, cols, context, [&](Index i, Index j, double k) { out[j][i] = k; });
  }

  void multiply(Span<RowId> rows, Span<RowId> cols, const double* weights, double* out,
                Context& context) override {
    for_each_entry(rows, cols, context,
                   [&](Index i, Index j, double k) { out[i] += weights[j] * k; });
  }

  double cycles() const override { return worth_caching() ? 20 + 2 * double(data_.x.cols()) : 3; }
  bool worth_caching() const override { return data_.kernel.type == KernelType::custom; }

 private:
  /// Calls use(i, j, K(cols[j], rows[i])): for each i on one thread, with j ascending.
  template <class Use>
  void for_each_entry(Span<RowId> rows, Span<RowId> cols, Context& context, const Use& use) {
    constexpr Index kRun = 512;  // Long runs along a row of a precomputed matrix read fastest.
    context.parallel_ranges(
        rows.size, cycles() * double(cols.size), kRun, [&](Index begin, Index end, int) {
          EntryReader entry(data_.kernel, data_.x, data_.x);
          for (Index j = 0; j < cols.size; ++j) {
            if (j % 16 == 0) context.monitor().checkpoint();
            entry.select_row(cols[j]);
            entry.for_each(rows.part(begin, end - begin),
                           [&](Index i, double value) { use(begin + i, j, value); });
          }
        });
  }

  const KernelData& data_;
};

}  // namespace

template <>
std::unique_ptr<KernelMatrix<float>> make_kernel_matrix(const KernelData& data) {
  return std::make_unique<FormulaMatrix<float>>(data);
}

template <>
std::unique_ptr<KernelMatrix<double>> make_kernel_matrix(const KernelData& data) {
  if (has_formula(data.kernel)) return std::make_unique<FormulaMatrix<double>>(data);
  return std::make_unique<EntryMatrix>(data);
}

double share_class_blocks(KernelData& data, const std::vector<Span<RowId>>& classes,
                          double most_bytes, Context& context) {
  const RowFormat& format = data.rows->format;
  double bytes = 0;
  for (const Span<RowId>& ids : classes)
    bytes += double(ids.size) * (8 * double(ids.size + 8) + 12 * format.row_size());
  if (bytes > most_bytes) return 0;
  std::vector<std::shared_ptr<ClassBlock>> blocks(classes.size());
  context.parallel_for(length(classes), bytes * entry_cycles(format, 8) / 16, [&](Index c, int) {
    const Span<RowId> ids = classes[c];
    ClassBlock& block = *(blocks[c] = std::make_shared<ClassBlock>());
    block.ids.assign(ids.begin(), ids.end());
    block.rows.resize(ids.size);
    block.store.add(data.x, format, ids, block.rows.data(), context);
    block.values.resize(ids.size * round_up(ids.size, 8));
    FormulaMatrix<double>(data).square(ids, block.values.data(), context);
  });
  for (auto& block : blocks) data.class_blocks[block->ids[0]] = block;
  return bytes;
}

}  // namespace ldfcore
