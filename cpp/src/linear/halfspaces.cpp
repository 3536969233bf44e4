#include "linear/halfspaces.h"

#include <array>

#include "core/gram.h"

namespace ldfcore {
namespace {

struct Nonzeros {
  template <class Values>
  Nonzeros(const std::vector<RowId>& all, const Values& given)
      : rows(all.size() + 1), values(all.size() + 1) {
    Index count = 0;
    for (Index k = 0; k < length(all); ++k) {
      rows[count] = all[k];
      values[count] = given[k];
      count += Index(values[count] != 0);
    }
    rows.resize(count);
    values.resize(count);
  }

  std::vector<RowId> rows;
  std::vector<double> values;
};

}  // namespace

Halfspaces Halfspaces::of(const Design& design, std::vector<RowId> design_rows,
                          const Targets& targets, Index h, double c) {
  const Index size = length(targets.rows), positive = positive_class(targets.class_count(), h);
  constexpr std::array<double, 2> kSides = {-1, 1};
  Halfspaces out{&design, std::move(design_rows), Array(size), Array(size)};
  for (Index k = 0; k < size; ++k) {
    out.y[k] = kSides[Index(targets.class_of[targets.rows[k]] == positive)];
    out.cost[k] = c * targets.weight(targets.rows[k]);
  }
  return out;
}

Array Halfspaces::margins(const Vector& a, Context& context) const {
  Array z(size());
  x->multiply(rows, a.data(), z.data(), context);
  z = y * (z + a[x->cols()]);
  return z;
}

Vector Halfspaces::combine(const Array& alpha, Context& context) const {
  const Nonzeros used(rows, alpha * y);
  Vector out(dimension());
  out << x->add_rows(used.rows, used.values.data(), context), has_bias ? map(used.values).sum() : 0;
  return out;
}

Matrix Halfspaces::normal_matrix(const Array& weights, Context& context) const {
  const Nonzeros used(rows, weights);
  const Index cols = x->cols();
  const Gram sums = gram(*x, used.rows, used.values.data(), context);
  Matrix out(cols + 1, cols + 1);
  map(out).topLeftCorner(cols, cols) = map(sums.products);
  if (!has_bias) return out;
  for (Index j = 0; j < cols; ++j) out(j, cols) = out(cols, j) = sums.sums(0, j);
  out(cols, cols) = map(used.values).sum();
  return out;
}

Halfspaces Halfspaces::subset(const std::vector<Index>& positions) const {
  Halfspaces out{x, std::vector<RowId>(positions.size()), y(positions), cost(positions), has_bias};
  for (Index k = 0; k < out.size(); ++k) out.rows[k] = rows[positions[k]];
  return out;
}

LinearModel to_model(const std::vector<int>& classes, const std::vector<Vector>& solutions,
                     const Design& design, const SampleSpace* space, Context& context) {
  const Index planes = length(solutions), cols = solutions[0].size() - 1;
  LinearParameters model{classes, Matrix(planes, cols), {}};
  for (Index h = 0; h < planes; ++h) row_of(model.weights, h) = solutions[h].head(cols);
  if (space != nullptr) model.weights = space->lift(model.weights, context);
  for (Index h = 0; h < planes; ++h)
    model.intercepts.push_back(design.raw_intercept(model.weights.row(h), solutions[h][cols]));
  return LinearModel(std::move(model));
}

bool Budget::take() {
  monitor_.checkpoint();
  if (monitor_.out_of_time()) failure_ = Status::time_limit;
  if (limit_ && used_ >= *limit_) failure_ = Status::iteration_limit;
  if (exhausted()) return false;
  ++used_;
  return true;
}

}  // namespace ldfcore
