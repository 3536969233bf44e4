#include "svm/evaluator.h"

#include <algorithm>
#include <numeric>

#include "core/check.h"
#include "core/multiclass.h"
#include "core/panels.h"
#include "svm/kernel_data.h"

namespace ldfcore {
namespace {

using compute::Row;

Matrix repeat_row(const std::vector<double>& row, Index count) {
  Matrix out(count, length(row));
  for (Index i = 0; i < count; ++i) std::copy(row.begin(), row.end(), out.row(i));
  return out;
}

}  // namespace

template <class T>
struct SvmEvaluator::Prepared {
  Prepared(const SvmParameters& model, Context& context)
      : coefficients(model.coefficients.values.begin(), model.coefficients.values.end()) {
    const Input vectors(model.support_vectors.view());
    const std::vector<RowId> all = all_rows(vectors.rows());
    format = model.kernel.type == KernelType::gaussian
                 ? choose_format(vectors, all, true)
                 : choose_format(vectors, all, centred_on(model.centre, model.features));
    rows.resize(all.size());
    store.add(vectors, format, all, rows.data(), context);
    double largest = 0;
    for (const Row<T>& row : rows) largest = std::max<double>(largest, row.squared_norm);
    terms = kernel_terms(model.kernel, largest);

    // The error of a decision value, from those of its terms taken as independent.
    double squares = 0, scales = 0;
    for (Index j = 0; j < vectors.rows(); ++j) {
      double coefficient = 0;
      for (Index o = 0; o < model.coefficients.rows; ++o) {
        coefficient = std::max(coefficient, std::abs(model.coefficients(o, j)));
      }
      const double scale = rounding_scale(terms, rows[j].squared_norm);
      squares += std::pow(coefficient * scale, 2);
      scales += scale;
    }
    const double noise = std::numeric_limits<float>::epsilon() * std::sqrt(squares) * scales /
                         double(vectors.rows());
    suits_float32 = within_float32(largest) && noise < 0.005 && squares > 1e-30 &&
                    fits_float32(terms, rounding_scale(terms, largest));
  }

  RowFormat format;
  compute::KernelTerms terms{};
  RowStore<T> store;
  std::vector<Row<T>> rows;
  std::vector<T> coefficients;

  bool suits_float32 = false;
};

SvmEvaluator::SvmEvaluator(const SvmParameters& model) : model_(model) {}
SvmEvaluator::~SvmEvaluator() = default;

template <class T>
const SvmEvaluator::Prepared<T>& SvmEvaluator::prepared(Context& context) const {
  auto& slot = std::get<std::shared_ptr<Prepared<T>>>(prepared_);
  std::unique_lock lock(mutex_);
  if (!slot) {
    // Unlocked meanwhile, as the progress callback may wait for a thread that is waiting here.
    lock.unlock();
    auto made = std::make_shared<Prepared<T>>(model_, context);
    lock.lock();
    if (!slot) slot = std::move(made);
  }
  return *slot;
}

void SvmEvaluator::evaluate(const Input& x, Context& context, const Sink& sink) const {
  if (model_.support.empty()) {
    sink(0, repeat_row(model_.intercepts, x.rows()));
  } else if (!has_formula(model_.kernel)) {
    evaluate_entries(x, context, sink);
  } else if (x.view().is_float32() && prepared<float>(context).suits_float32) {
    evaluate_formula<float>(x, context, sink);
  } else {
    evaluate_formula<double>(x, context, sink);
  }
}

// A group of input rows is packed, and the support vectors stream past it. Their tile of kernel
// values is again a panel, which the coefficient rows of their class then stream past.
template <class T>
void SvmEvaluator::evaluate_formula(const Input& x, Context& context, const Sink& sink) const {
  const Prepared<T>& model = prepared<T>(context);
  const compute::Routines<T>& routines = compute::routines<T>();
  const Index classes = length(model_.classes), vectors = length(model.rows);
  // Wide groups spread the cost of looking up rare features; the results are the same.
  const Index widest = std::min<Index>(256, PanelPacker<T>::batch_size(model.format));
  const Index group = std::min(model.format.sparse ? widest : compute::kDensePanelWidth<T>,
                               round_up(1 + x.rows() / context.workers(), compute::kLine<T>));
  constexpr Index kHeight = 48;
  struct Scratch {
    PanelPacker<T> packer;
    Buffer<T> tile, sums;
  };
  std::vector<Scratch> scratch(context.workers());

  const auto evaluate_group = [&](Index first, Index count, Scratch& mine) {
    std::vector<RowId> ids(count);
    std::iota(ids.begin(), ids.end(), RowId(first));
    std::vector<Row<T>> rows(count);
    RowStore<T> store;
    store.add(x, model.format, ids, rows.data(), context);
    const compute::Panels<T> panels = mine.packer.pack(model.format, rows);
    const Index width = round_up(count, compute::kLine<T>) | compute::kLine<T>;
    T* tile = mine.tile.reserve(kHeight * width);
    T* sums = mine.sums.reserve((classes - 1) * width);
    std::vector<Row<T>> coefficients(classes - 1);
    Matrix values = repeat_row(model_.intercepts, count);
    for (Index c = 0, begin = 0; c < classes; begin += model_.support_counts[c++]) {
      const Index end = begin + model_.support_counts[c];
      for (Index top = begin; top < end; top += kHeight) {
        const Index height = std::min(kHeight, end - top), tiles = (top - begin) / kHeight;
        routines.kernel_block(model.terms, &model.rows[top], height, panels, tile, width);
        for (Index o = 0; o + 1 < classes; ++o)
          coefficients[o].values = &model.coefficients[o * vectors + top];
        // Sums move into double precision every few tiles, before their rounding builds up.
        constexpr Index kTilesPerSum = 16;
        routines.product(coefficients.data(), classes - 1, 1, {tile, count, width, height}, sums,
                         width, tiles % kTilesPerSum != 0);
        if (top + height < end && tiles % kTilesPerSum != kTilesPerSum - 1) continue;
        for (Index o = 0; o + 1 < classes; ++o) {
          const Index pair = pair_of(classes, c, o);
          for (Index i = 0; i < count; ++i) values(i, pair) += sums[o * width + i];
        }
        if (tiles >= kTilesPerSum - 1) context.monitor().checkpoint();
      }
    }
    return values;
  };

  const double cycles =
      double(vectors) * (entry_cycles(model.format, sizeof(T)) + double(classes * sizeof(T)) / 128);
  context.parallel_ranges(
      x.rows(), cycles + 4 * x.row_size(), group, [&](Index begin, Index end, int worker) {
        for (Index first = begin; first < end; first += group) {
          const Matrix values =
              evaluate_group(first, std::min(group, end - first), scratch[worker]);
          if (!std::isfinite(std::accumulate(values.values.begin(), values.values.end(), 0.0))) {
            require_no_overflow(model_.kernel, kInfinity);
          }
          sink(first, values);
        }
      });
}

void SvmEvaluator::evaluate_entries(const Input& x, Context& context, const Sink& sink) const {
  const bool precomputed = model_.kernel.type == KernelType::precomputed;
  const Input vectors = precomputed ? x : Input(model_.support_vectors.view());
  const Index classes = length(model_.classes), count = length(model_.support);
  std::vector<Index> ids = model_.support;
  if (!precomputed) std::iota(ids.begin(), ids.end(), 0);
  const double cycles = double(count) * double(classes + (precomputed ? 4 : 20 + 2 * x.cols()));
  context.parallel_ranges(x.rows(), cycles, 1, [&](Index begin, Index end, int) {
    EntryReader entry(model_.kernel, x, vectors);
    Matrix values = repeat_row(model_.intercepts, end - begin);
    std::vector<double> kernel(count);
    for (Index i = begin; i < end; ++i) {
      entry.select_row(i);
      entry.for_each(Span(ids), [&](Index j, double value) { kernel[j] = value; });
      for (Index c = 0, first = 0; c < classes; first += model_.support_counts[c++]) {
        const double* from = kernel.data() + first;
        for (Index o = 0; o + 1 < classes; ++o) {
          values(i - begin, pair_of(classes, c, o)) += std::transform_reduce(
              from, from + model_.support_counts[c], model_.coefficients.row(o) + first, 0.0);
        }
      }
    }
    sink(begin, values);
  });
}

}  // namespace ldfcore
