// Rows against several directions at once: X W'.
#pragma once

#include <mutex>

#include "core/design.h"
#include "core/panels.h"

namespace ldfcore {

class Projection {
 public:
  /// One direction a row. They must outlive the projection.
  explicit Projection(const Matrix& directions) : directions_(directions) {}

  /// Calls use(position of the first, values) with the products of a few of `rows` at a time, from
  /// several threads.
  void for_each(const Input& x, Span<RowId> rows, Context& context,
                const std::function<void(Index, Matrix&)>& use) const;
  Matrix of(const Input& x, Span<RowId> rows, Context& context) const;

 private:
  void pack() const;
  const Matrix& directions_;
  // Packed by the first use, as a wide model that is only fitted or saved has no need of it.
  mutable std::once_flag packed_;
  mutable PanelPacker<double> packer_;
  mutable compute::Panels<double> panels_{};
};

/// a b'
Matrix times_transposed(const MatrixView& a, const Matrix& b, Context& context);

}  // namespace ldfcore
