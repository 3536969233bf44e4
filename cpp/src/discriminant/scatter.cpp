#include "discriminant/scatter.h"

#include <algorithm>

#include "core/gram.h"

namespace ldfcore {
namespace {

/// sum_k weights_k row_k row_k'
Matrix outer_products(const Matrix& rows, const Vector& weights) {
  if (rows.rows == 0) return {rows.cols, rows.cols};
  Context context(RunOptions{1, {}});
  return gram(Design(Input(rows.view()), {}), all_rows(rows.rows), weights.data(), context)
      .products;
}

/// The heaviest row of each class. Around it, a column that is constant within the class is
/// exactly zero, and no offset is left to cancel.
Matrix class_anchors(const Input& x, const Targets& targets) {
  std::vector<RowId> heaviest(targets.class_count(), -1);
  for (const RowId row : targets.rows) {
    RowId& best = heaviest[targets.class_of[row]];
    if (best < 0 || targets.sample_weight[row] > targets.sample_weight[best]) best = row;
  }
  Matrix anchors(targets.class_count(), x.cols());
  RowReader reader(x);
  for (Index c = 0; c < anchors.rows; ++c)
    std::copy_n(reader.read_dense(heaviest[c]), x.cols(), anchors.row(c));
  return anchors;
}

}  // namespace

Scatter compute_scatter(const Input& x, const Targets& targets, Context& context) {
  require(x.cols() <= kMaxSide, "X has ", x.cols(), " features; a scatter matrix is limited to ",
          kMaxSide, " (800 MB). Reduce the features, or fit all rows at once");
  const Design design(x, targets.rows,
                      x.is_sparse() ? Design::Centring::offsets : Design::Centring::none);
  Scatter scatter{
      targets.classes, targets.class_totals, Matrix(targets.class_count(), x.cols()), {}};
  if (!x.is_sparse()) scatter.means = class_anchors(x, targets);
  if (!design.centre().empty()) map(scatter.means).rowwise() = map(design.centre()).transpose();

  Gram sums = gram(
      design, targets.rows, targets.present_weights().data(), context,
      {targets.class_of.data(), targets.class_count(), x.is_sparse() ? nullptr : &scatter.means});
  const Vector squares = map(sums.products).diagonal();
  if (length(targets.rows) < x.rows() ||
      !(squares.sum() + map(scatter.means).squaredNorm() < 1e280)) {
    x.require_finite(context);
    require(squares.allFinite(), "the scatter of X overflows; scale the data or the weights down");
  }

  // sum (z - m)(z - m)' = sum zz' - n mm', with z and m measured from the anchor.
  const auto counts = map(targets.class_totals);
  map(sums.sums).array().colwise() /= counts.array();
  map(sums.products) -= map(outer_products(sums.sums, counts));
  map(scatter.means) += map(sums.sums);
  scatter.within = std::move(sums.products);
  for (Index j = 0; j < x.cols(); ++j) {
    if (scatter.within(j, j) > 64 * kEpsilon * squares[j]) continue;
    map(scatter.within).row(j).setZero();
    map(scatter.within).col(j).setZero();
  }
  return scatter;
}

void check_scatter(const Scatter& scatter, Index least_classes) {
  const Index count = length(scatter.classes), cols = scatter.within.cols;
  check_class_count(count, std::numeric_limits<Index>::max(), least_classes);
  if (count >= 2) check_model_classes(scatter.classes);
  require(length(scatter.counts) == count && cols > 0,
          "a scatter needs features, and one count a class");
  for (const double total : scatter.counts) require_positive("a class count", total);
  require_shape("the class means", scatter.means, count, cols);
  require_shape("the within-class scatter", scatter.within, cols, cols);
}

Vector grand_mean(const Scatter& scatter) {
  // From the first mean, so that a column of equal means gives exactly that value.
  const double total = map(scatter.counts).sum();
  Vector shift = Vector::Zero(scatter.means.cols);
  for (Index c = 1; c < scatter.means.rows; ++c) {
    shift += scatter.counts[c] / total * (row_of(scatter.means, c) - row_of(scatter.means, 0));
  }
  return row_of(scatter.means, 0) + shift;
}

Matrix Scatter::between() const {
  if (classes.empty()) return {within.rows, within.cols};
  return outer_products(to_matrix(map(means).rowwise() - grand_mean(*this).transpose()),
                        map(counts));
}

Matrix Scatter::total() const {
  Matrix sum = between();
  map(sum) += map(within);
  return sum;
}

Scatter scatter_matrices(const MatrixView& x, const std::vector<int>& labels,
                         const FitOptions& options) {
  const Input input(x);
  Context context(options);
  const Targets targets = make_targets(x.rows(), labels, options.sample_weight, {}, 0);
  if (targets.rows.empty()) return {};
  return compute_scatter(input, targets, context);
}

// Chan, Golub and LeVeque (1983), class by class.
Scatter merge(const Scatter& a, const Scatter& b) {
  if (a.classes.empty() || b.classes.empty()) return a.classes.empty() ? b : a;
  check_scatter(a, 1);
  check_scatter(b, 1);
  const Index cols = a.within.cols;
  require(cols == b.within.cols, "scatters of ", cols, " and ", b.within.cols,
          " features cannot merge");
  Scatter out;
  std::set_union(a.classes.begin(), a.classes.end(), b.classes.begin(), b.classes.end(),
                 std::back_inserter(out.classes));
  const Index count = length(out.classes);
  out.counts.resize(count);
  out.means = Matrix(count, cols);
  Matrix gaps(count, cols);
  Vector gap_weights = Vector::Zero(count);
  for (const Scatter* part : {&a, &b}) {
    for (Index k = 0; k < length(part->classes); ++k) {
      const Index c = std::lower_bound(out.classes.begin(), out.classes.end(), part->classes[k]) -
                      out.classes.begin();
      const double share = part->counts[k] / (out.counts[c] + part->counts[k]);
      row_of(gaps, c) = row_of(part->means, k) - row_of(out.means, c);
      gap_weights[c] = out.counts[c] * share;
      row_of(out.means, c) += share * row_of(gaps, c);
      out.counts[c] += part->counts[k];
    }
  }
  out.within = outer_products(gaps, gap_weights);
  map(out.within) += map(a.within) + map(b.within);
  return out;
}

}  // namespace ldfcore
