// The hot loops, as a table of coarse calls on plain pointers: one table an instruction set.
//
// Every product has the same shape. The rows of one operand are streamed from wherever they lie,
// dense or sparse. Those of the other are packed side by side into panels, so that one vector
// instruction advances the dot products of many of them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ldfcore::compute {

using Index = std::ptrdiff_t;

/// Panel widths and padded lengths are multiples of this many values: one cache line.
template <class T>
inline constexpr Index kLine = 64 / sizeof(T);
template <class T>
inline constexpr Index kDensePanelWidth = 4 * kLine<T>;
template <class T>
inline constexpr Index kMaxPanelWidth = 8 * kLine<T>;

/// A sparse row numbers its features so that the `depth` common ones of its data set come first.
template <class T>
struct Row {
  const T* values;
  const std::int32_t* columns;  // Ascending; null in a dense row.
  std::int32_t size;
  std::int32_t common;  // How many of a sparse row's entries are of common features.
  T squared_norm;
};

/// The rare features of packed sparse rows, as an inverted index. With k = list_of[f], feature f
/// has values[i] in packed row rows[i] for starts[k] <= i < starts[k + 1]. Both arrays can be read
/// kPostingRun past their end.
template <class T>
struct Postings {
  const std::int32_t* list_of = nullptr;  // Null if the packed rows are dense.
  const std::int32_t* starts = nullptr;
  const std::uint16_t* rows = nullptr;
  const T* values = nullptr;
};

inline constexpr Index kPostingRun = 16;
inline constexpr Index kMaxKernelBatch = 512;

/// `count` rows packed into panels. Feature f < depth of packed row r is
/// values[(r / width) * depth * width + f * width + r % width]. Rows up to the next multiple of
/// kLine are zero. Kernels take at most kMaxKernelBatch rows, and need the last two fields.
template <class T>
struct Panels {
  const T* values;
  Index count;
  Index width;
  Index depth;
  Postings<T> rare = {};
  const T* squared_norms = nullptr;  // Padded like the rows.
  const Row<T>* rows = nullptr;
};

enum class Formula : std::uint8_t { linear, polynomial, gaussian, sigmoid };

struct KernelTerms {
  Formula formula;
  double gamma;
  double coef0;
  int degree;
  /// Take the distance between close rows far from the origin by subtracting them, because
  /// |x|^2 + |z|^2 - 2 x.z cancels there.
  bool subtract_close_rows;
};

/// A small problem: minimise 1/2 b'Kb - q'b in a box, keeping sum(b). See svm/smo.h.
template <class T>
struct SmoBlock {
  const T* kernel;
  Index stride;  // Of the kernel's rows: `size` padded to kLine, with finite values in the padding.
  Index size;    // At most kMaxSmoSize.
  const double* lower;
  const double* upper;
  double* beta;
  double* gradient;  // q - Kb
  T* scratch;        // 5 * stride values.
};

inline constexpr Index kMaxSmoSize = 2048;

template <class T>
struct Routines {
  /// out[i * stride + j] (+)= rows[i] . packed row j. Writes up to the padded count. Successive
  /// values of a dense row lie `step` apart; only dense rows can add.
  void (*product)(const Row<T>* rows, Index count, Index step, const Panels<T>& panels, T* out,
                  Index stride, bool add);
  /// out[i * stride + j] = K(rows[i], packed row j). Writes up to the padded count.
  void (*kernel_block)(const KernelTerms& kernel, const Row<T>* rows, Index count,
                       const Panels<T>& panels, T* out, Index stride);
  /// out[i] += sum_j weights[j] K(rows[i], packed row j), with zeros in the padding of `weights`.
  void (*kernel_sums)(const KernelTerms& kernel, const Row<T>* rows, Index count,
                      const Panels<T>& panels, const T* weights, double* out);
  /// out[i] += sum_j weights[j] vectors[j][i] for begin <= i < end.
  void (*combine)(const T* const* vectors, const double* weights, Index count, Index begin,
                  Index end, double* out);
  /// SMO steps until the violation is at most `tolerance`; returns how many it took.
  Index (*smo)(const SmoBlock<T>& block, double tolerance, Index max_steps);
};

/// Rows against one vector. `centre`, unless null, is subtracted from dense rows.
struct VectorRoutines {
  /// out[i] = rows[i] . w. The `ahead` rows after the last will be wanted soon.
  void (*dots)(const Row<double>* rows, Index count, Index ahead, const double* centre,
               const double* w, double* out);
  /// out += sum_i factors[i] rows[i]
  void (*add_rows)(const Row<double>* rows, Index count, const double* centre,
                   const double* factors, double* out);
  /// Writes factor * (values - centre), padded with zeros to kLine, as one line of each of a run of
  /// dense panels that start `panel_size` apart.
  void (*pack_row)(const double* values, const double* centre, double factor, Index size,
                   Index panel_size, double* line);
  void (*widen)(const float* from, Index size, double* to);
  /// One row of a kernel from its dot products and the squared norms. `count` is padded to kLine.
  void (*kernel_of_dots)(const KernelTerms& kernel, const double* dots, double own_norm,
                         const double* norms, Index count, double* out);
  /// On rows `top` to top + 8 of a symmetric matrix, held from column `top` to `size`: A -= vw' +
  /// wv', and then out += what they and their mirror image add to Au. Both bounds are multiples
  /// of 8.
  void (*reflect_band)(double* a, Index stride, Index top, Index size, const double* v,
                       const double* w, const double* u, double* out);
};

struct Table {
  Routines<float> float32;
  Routines<double> float64;
  VectorRoutines vector;
};

/// The fastest routines that the processor and LDFCORE_ISA allow.
template <class T>
const Routines<T>& routines();
const VectorRoutines& vector_routines();

}  // namespace ldfcore::compute
