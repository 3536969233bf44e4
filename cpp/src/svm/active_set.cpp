#include "svm/active_set.h"

#include <algorithm>

namespace ldfcore {

void ActiveSet::shrink(const std::vector<char>& drop, std::vector<Index>& positions) {
  const Index kept = std::count(drop.begin(), drop.end(), 0);
  std::vector<Index> order(size_), new_position(size_);
  for (Index k = 0, front = 0, back = kept; k < size_; ++k) {
    new_position[k] = drop[k] != 0 ? back : front;
    order[new_position[k]] = k;
    back += drop[k];
    front += 1 - drop[k];
  }
  variables_.permute(order);
  for (Index& position : positions) position = new_position[position];
  positions.erase(
      std::remove_if(positions.begin(), positions.end(), [&](Index k) { return k >= kept; }),
      positions.end());
  groups_.push_back({kept, size_, {}});
  ++groups_ever_;
  size_ = kept;
}

void ActiveSet::note_change(Index k) {
  const RowId origin = variables_.origin[k];
  if (groups_.empty() || logged_in_[origin] == groups_ever_) return;
  logged_in_[origin] = groups_ever_;
  groups_.back().changes.push_back({origin, variables_.beta[k]});
}

template <class T>
void ActiveSet::restore(KernelMatrix<T>& matrix, Context& context) {
  Variables& v = variables_;
  std::vector<Index> position(v.size());
  for (Index k = 0; k < v.size(); ++k) position[v.origin[k]] = k;
  std::vector<double> beta_then = v.beta;
  for (; !groups_.empty(); groups_.pop_back()) {
    const Group& group = groups_.back();
    for (const OldValue& old : group.changes) beta_then[position[old.origin]] = old.beta;
    std::vector<RowId> moved;
    std::vector<double> weights;
    for (Index k = 0; k < group.begin; ++k) {
      if (beta_then[k] == v.beta[k]) continue;
      moved.push_back(v.row[k]);
      weights.push_back(beta_then[k] - v.beta[k]);
    }
    matrix.multiply({&v.row[group.begin], group.end - group.begin}, moved, weights.data(),
                    &v.gradient[group.begin], context);
  }
  size_ = v.size();
}

template void ActiveSet::restore(KernelMatrix<float>&, Context&);
template void ActiveSet::restore(KernelMatrix<double>&, Context&);

}  // namespace ldfcore
