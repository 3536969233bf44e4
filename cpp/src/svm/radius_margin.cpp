// The smallest enclosing ball, from its dual: maximise sum_i b_i K_ii - b'Kb over b >= 0, sum(b)
// = 1.
#include <algorithm>

#include "core/design.h"
#include "core/multiclass.h"
#include "ldfcore/capacity.h"
#include "svm/smo.h"

namespace ldfcore::capacity {
namespace {

std::vector<double> diagonal(const KernelData& data, Span<RowId> rows, Context& context) {
  const auto matrix = make_kernel_matrix<double>(data);
  std::vector<double> values, block(64);
  for (Index first = 0; first < rows.size; first += 8) {
    const Span<RowId> part = rows.part(first, 8);
    matrix->square(part, block.data(), context);
    for (Index k = 0; k < part.size; ++k) values.push_back(block[9 * k]);
  }
  return values;
}

double squared_radius(const Input& x, const Kernel& kernel, const std::vector<RowId>& rows,
                      Context& context) {
  if (rows.size() < 2) return 0;
  const KernelData data(x, kernel, rows, context);
  const std::vector<double> own = diagonal(data, rows, context), zeros(rows.size(), 0);
  DualProblem problem{rows, to_std(map(own) / 2), zeros, std::vector<double>(rows.size(), 1),
                      zeros};
  problem.start[0] = 1;
  SmoSettings settings;
  settings.tolerance = 1e-9 * map(own).cwiseAbs().maxCoeff() + 1e-300;
  settings.total_cache_bytes = 200 << 20;
  const DualSolution solution =
      SmoSolver(data, settings.total_cache_bytes).solve(problem, settings, context, 0);
  // Row i lies at the squared distance 2 g_i + b'Kb from the centre. Taking the farthest gives a
  // ball that does enclose them all.
  const double centre = map(solution.beta).dot(map(problem.linear) - map(solution.gradient));
  return std::max(0.0, 2 * map(solution.gradient).maxCoeff() + centre);
}

}  // namespace

double enclosing_ball(const MatrixView& x, const Kernel& kernel, const RunOptions& options) {
  check_kernel(kernel);
  require(kernel.type != KernelType::sigmoid,
          "the sigmoid kernel is indefinite, so it has no feature space");
  require(kernel.gamma || !has_formula(kernel) || kernel.type == KernelType::linear,
          "the kernel needs its gamma");
  require(kernel.type != KernelType::precomputed || x.rows() == x.cols(),
          "a precomputed kernel must be square");
  const Input input(x);
  Context context(options);
  input.require_finite(context);
  return squared_radius(input, kernel, all_rows(x.rows()), context);
}

std::vector<double> radius_margin_bound(const SvmModel& model, const std::optional<MatrixView>& x,
                                        const RunOptions& options) {
  const SvmParameters& p = model.parameters();
  require(x || p.kernel.type != KernelType::precomputed,
          "a precomputed kernel needs its training matrix as X");
  std::vector<double> squared_radii;
  if (x)
    squared_radii.assign(p.margins.size(),
                         enclosing_ball(Input(*x, p.features).view(), p.kernel, options));
  std::vector<Index> starts = {0};
  for (const Index count : p.support_counts) starts.push_back(starts.back() + count);
  Context context(options);
  for (const auto& [a, b] : class_pairs(x ? 0 : length(p.classes))) {
    std::vector<RowId> rows;
    for (const auto& [own, other] : {std::pair(a, b - 1), std::pair(b, a)}) {
      for (Index j = starts[own]; j < starts[own + 1]; ++j) {
        if (p.coefficients(other, j) != 0) rows.push_back(RowId(j));
      }
    }
    squared_radii.push_back(
        rows.empty() ? 0
                     : enclosing_ball(Input(p.support_vectors.view()).gather(rows, context).view(),
                                      p.kernel, options));
  }
  return to_std(map(squared_radii).cwiseQuotient(map(p.margins).cwiseAbs2()));
}

}  // namespace ldfcore::capacity
