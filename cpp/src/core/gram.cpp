#include "core/gram.h"

#include <algorithm>
#include <array>

namespace ldfcore {
namespace {

constexpr Index kWidth = compute::kDensePanelWidth<double>;
// One spare line a panel keeps the panels from sharing cache sets.
constexpr Index kPanelSize = kWidth * (OuterProducts::kBlock + 1);
using Term = OuterProducts::Term;

double dense_cycles(Index cols) { return 30 + double(cols) * (3 + double(cols + kWidth) / 30); }
double sparse_cycles(double nonzeros) { return 30 + nonzeros * (10 + 1.3 * nonzeros); }

bool stays_sparse(const Design& x) {
  return x.input().is_sparse() && sparse_cycles(x.row_size()) < dense_cycles(x.cols());
}

void add_sparse_product(const DoubleRow& row, const Term& term, double* out, Index stride) {
  for (Index a = 0; a < row.size; ++a) {
    const double value = term.weight * row.values[a];
    double* target = out + row.columns[a] * stride;
    term.sum[row.columns[a]] += value;
    for (Index b = a; b < row.size; ++b) target[row.columns[b]] += value * row.values[b];
  }
}

void copy_symmetric(const double* upper, Index stride, Matrix& out) {
  constexpr Index kSide = 16;
  for (Index top = 0; top < out.rows; top += kSide) {
    const Index bottom = std::min(out.rows, top + kSide);
    for (Index j = 0; j < bottom; ++j) {
      for (Index i = std::max(top, j); i < bottom; ++i) out(i, j) = upper[j * stride + i];
    }
    for (Index i = top; i < bottom; ++i)
      std::copy(upper + i * stride + i, upper + i * stride + out.cols, &out(i, i));
  }
}

}  // namespace

void OuterProducts::queue(Span<DoubleRow> rows, const Term* terms, Index position) {
  const Index padded = round_up(size_, 8);
  const auto pack = compute::vector_routines().pack_row;
  for (Index r = 0; r < rows.size; ++r) {
    const DoubleRow& row = rows[r];
    const double root = std::sqrt(terms[r].weight);
    double* line = packed_.data() + (position + r) * kWidth;
    const auto at = [&](Index j) -> double& { return line[j / kWidth * kPanelSize + j % kWidth]; };
    if (row.columns == nullptr) {
      pack(row.values, terms[r].centre, root, size_, kPanelSize, line);
    } else {
      for (Index j = 0; j < padded; j += 8) std::fill_n(&at(j), 8, 0.0);
      for (Index k = 0; k < row.size; ++k) at(row.columns[k]) = root * row.values[k];
    }
  }
}

void OuterProducts::flush(Index count, const Term* terms, double* out, Index stride,
                          Context& context) {
  // Feature i of the packed block is streamed as a row whose values lie one line apart.
  std::vector<DoubleRow> features(size_);
  for (Index i = 0; i < size_; ++i)
    features[i].values = packed_.data() + i / kWidth * kPanelSize + i % kWidth;
  std::array<double, kBlock> roots{};
  for (Index r = 0; r < count; ++r) roots[r] = std::sqrt(terms[r].weight);
  const Index panels = (size_ + kWidth - 1) / kWidth;
  context.parallel_for(panels, double(count) * dense_cycles(size_), [&](Index task, int) {
    const Index panel = panels - 1 - task, first = panel * kWidth,
                width = std::min(kWidth, size_ - first);
    const double* values = packed_.data() + panel * kPanelSize;
    compute::routines<double>().product(features.data(), first + width, kWidth,
                                        {values, width, kWidth, count}, out + first, stride, true);
    const auto add = compute::vector_routines().add_rows;
    for (Index r = 0; r < count && terms[r].sum != nullptr; ++r) {
      const DoubleRow line = {values + r * kWidth, nullptr, std::int32_t(width), 0, 0};
      add(&line, 1, nullptr, &roots[r], terms[r].sum + first);
    }
  });
}

double gram_row_cycles(const Design& x) {
  return stays_sparse(x) ? sparse_cycles(x.row_size()) : dense_cycles(x.cols());
}

Gram gram(const Design& x, Span<RowId> rows, const double* weights, Context& context,
          const Grouping& grouping) {
  const Index cols = x.cols(), stride = round_up(cols, 8) | 8,
              size = (cols + grouping.count) * stride;
  const bool sparse = stays_sparse(x);
  const Index step = std::min<Index>(BlockReader::block_size(x.input()), sparse ? 256 : 32);

  const auto add = [&](Index begin, Index end, double* out) {
    OuterProducts products(sparse ? 0 : cols);
    std::array<Term, OuterProducts::kBlock> terms;
    for (; begin < end; begin += OuterProducts::kBlock) {
      const Span<RowId> block = rows.part(begin, std::min(OuterProducts::kBlock, end - begin));
      for (Index r = 0; r < block.size; ++r) {
        const int group = grouping.group_of == nullptr ? 0 : grouping.group_of[block[r]];
        terms[r] = {grouping.centres == nullptr ? x.pending_centre() : grouping.centres->row(group),
                    weights[begin + r], out + (cols + group) * stride};
      }
      const auto take = [&](Index first, Index last, int) {
        BlockReader reader(x.input());
        for (; first < last; first += step) {
          const Span<DoubleRow> read = reader.read(block.part(first, std::min(step, last - first)));
          if (!sparse) products.queue(read, &terms[first], first);
          for (Index r = 0; sparse && r < read.size; ++r)
            add_sparse_product(read[r], terms[first + r], out, stride);
        }
      };
      if (sparse) {
        take(0, block.size, 0);
      } else {
        context.parallel_ranges(block.size, 2 * double(cols), 32, take);
        products.flush(block.size, terms.data(), out, stride, context);
      }
    }
  };

  // Threads share the rows of a small matrix, and the panels of a large one.
  Vector total;
  if (sparse || cols < 256) {
    total = sum_in_parts(rows.size, gram_row_cycles(x), size, context, add);
  } else {
    total.resize(size);
    prefer_huge_pages(total.data(), size * sizeof(double));
    total.setZero();
    add(0, rows.size, total.data());
  }
  Gram out{Matrix(cols, cols), Matrix(grouping.count, cols)};
  copy_symmetric(total.data(), stride, out.products);
  for (Index g = 0; g < grouping.count; ++g)
    row_of(out.sums, g) = total.segment((cols + g) * stride, cols);
  return out;
}

}  // namespace ldfcore
