#include "core/decompositions.h"

#include "core/design.h"

namespace ldfcore {

// Gram-Schmidt, repeated for as long as a pass removes most of what is left.
Matrix orthonormal_basis(const Eigen::MatrixXd& columns, Context& context, double tolerance) {
  Matrix basis(columns.cols(), columns.rows());
  if (basis.values.empty()) return basis;
  const Design rows(Input(basis.view()), {});
  std::vector<RowId> found;
  for (Index j = 0; j < columns.cols() && (found.empty() || !context.monitor().out_of_time());
       ++j) {
    context.monitor().checkpoint();
    Vector rest = columns.col(j), overlaps(length(found));
    const double whole = rest.norm();
    for (double before = whole;;) {
      rows.multiply(found, rest.data(), overlaps.data(), context);
      rest -= rows.add_rows(found, overlaps.data(), context);
      const double after = rest.norm();
      if (after > before / 2 || after <= tolerance * whole) break;
      before = after;
    }
    if (rest.norm() <= tolerance * whole) continue;
    row_of(basis, length(found)) = rest.normalized();
    found.push_back(RowId(found.size()));
  }
  basis.rows = length(found);
  basis.values.resize(basis.rows * basis.cols);
  return basis;
}

}  // namespace ldfcore
