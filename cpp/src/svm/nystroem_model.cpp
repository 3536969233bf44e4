#include <algorithm>
#include <mutex>

#include "core/projection.h"
#include "ldfcore/nystroem.h"
#include "svm/kernel_map.h"

namespace ldfcore {
namespace {

NystroemParameters checked(NystroemParameters p) {
  check_kernel(p.kernel);
  require(has_formula(p.kernel) && p.kernel.gamma,
          "a Nystroem model needs a kernel with a formula and a gamma");
  require(LinearModel(p.linear).parameters().weights.cols == Input(p.landmarks.view()).rows(),
          "a Nystroem model needs one weight a landmark");
  return p;
}

}  // namespace

struct NystroemModel::State {
  explicit State(NystroemParameters given) : parameters(checked(std::move(given))) {}

  const NystroemParameters parameters;
  const Projection projection{parameters.linear.weights};
  // Made by the first prediction, as its tables follow the width, which a file merely declares.
  mutable std::mutex mutex;
  mutable std::optional<KernelMap> map;
};

NystroemModel::NystroemModel(NystroemParameters parameters)
    : state_(std::make_shared<State>(std::move(parameters))) {}

const NystroemParameters& NystroemModel::parameters() const { return state_->parameters; }

Matrix NystroemModel::decision_function(const MatrixView& x, const RunOptions& options) const {
  const Input input(x, parameters().landmarks.cols);
  Context context(options);
  input.require_finite(context);
  if (const std::scoped_lock lock(state_->mutex); !state_->map)
    state_->map.emplace(parameters().kernel, parameters().landmarks);
  const KernelMap& kernel = *state_->map;
  const LinearParameters& linear = parameters().linear;

  Matrix scores(x.rows(), linear.weights.rows);
  const std::vector<RowId> all = all_rows(x.rows());
  std::vector<Buffer<double>> blocks(context.workers());
  context.parallel_ranges(
      x.rows(), kernel.row_cycles(), 48, [&](Index begin, Index end, int worker) {
        Context serial(RunOptions{1, {}});
        const Index count = end - begin;
        const Input values(kernel.apply(input, Span(all).part(begin, count),
                                        blocks[worker].reserve(count * kernel.stride()), serial));
        const Matrix part = state_->projection.of(values, Span(all).part(0, count), serial);
        map(scores).middleRows(begin, count) =
            map(part).rowwise() + map(linear.intercepts).transpose();
      });
  return scores;
}

std::vector<int> NystroemModel::predict(const MatrixView& x, const RunOptions& options) const {
  return best_classes(decision_function(x, options), classes());
}

}  // namespace ldfcore
