// The three ways in which a solver reads the kernel matrix. Each solver has its own instance.
#pragma once

#include <memory>

#include "svm/kernel_data.h"

namespace ldfcore {

template <class T>
class KernelMatrix {
 public:
  virtual ~KernelMatrix() = default;

  /// out[i * stride + j] = K(ids[i], ids[j]), where stride is ids.size padded to kLine. The padding
  /// gets finite values.
  virtual void square(Span<RowId> ids, T* out, Context& context) = 0;
  /// out[j][i] = K(rows[i], cols[j]).
  virtual void columns(Span<RowId> rows, Span<RowId> cols, T* const* out, Context& context) = 0;
  /// out[i] += sum_j K(rows[i], cols[j]) weights[j].
  virtual void multiply(Span<RowId> rows, Span<RowId> cols, const double* weights, double* out,
                        Context& context) = 0;
  /// out[i] -= sum_j K(rows[i], cols[j]) beta[j], where most of beta may be zero.
  void subtract(Span<RowId> rows, Span<RowId> cols, const std::vector<double>& beta, double* out,
                Context& context) {
    std::vector<RowId> support;
    std::vector<double> weights;
    for (const Index k : nonzero_positions(beta))
      support.push_back(cols[k]), weights.push_back(-beta[k]);
    multiply(rows, support, weights.data(), out, context);
  }
  /// The estimated cycles of one entry.
  virtual double cycles() const = 0;
  /// Whether remembering entries could be cheaper than getting them again.
  virtual bool worth_caching() const = 0;
};

/// Float needs data.allows_float32.
template <class T>
std::unique_ptr<KernelMatrix<T>> make_kernel_matrix(const KernelData& data);

/// Fills data.class_blocks for these classes, and returns the bytes taken; or does nothing and
/// returns 0 if they would be more than `most_bytes`.
double share_class_blocks(KernelData& data, const std::vector<Span<RowId>>& classes,
                          double most_bytes, Context& context);

}  // namespace ldfcore
