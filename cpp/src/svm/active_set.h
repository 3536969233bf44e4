// Shrinking: variables far from violating the conditions are set aside with stale gradients.
#pragma once

#include <vector>

#include "svm/kernel_matrix.h"
#include "svm/variables.h"

namespace ldfcore {

class ActiveSet {
 public:
  explicit ActiveSet(Variables& variables)
      : variables_(variables), size_(variables.size()), logged_in_(variables.size(), 0) {}

  Index size() const { return size_; }
  bool is_complete() const { return size_ == variables_.size(); }

  /// Sets aside the active variables with drop[k] set, and renumbers `positions` to match.
  void shrink(const std::vector<char>& drop, std::vector<Index>& positions);
  /// To be called before beta[k] changes.
  void note_change(Index k);
  /// Brings every variable back, applying to each only what changed since it was set aside.
  template <class T>
  void restore(KernelMatrix<T>& matrix, Context& context);

 private:
  struct OldValue {
    RowId origin;
    double beta;
  };
  /// The variables at [begin, end) were set aside together. `changes` has the values then of those
  /// that moved before the next group was.
  struct Group {
    Index begin;
    Index end;
    std::vector<OldValue> changes;
  };

  Variables& variables_;
  Index size_;
  std::vector<Group> groups_;
  int groups_ever_ = 0;
  std::vector<int> logged_in_;  // By origin: groups_ever_ when last noted.
};

}  // namespace ldfcore
