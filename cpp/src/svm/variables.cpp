#include "svm/variables.h"

#include <algorithm>
#include <numeric>

namespace ldfcore {
namespace {

/// The highest-scoring positions of a stream. Most offers fail one comparison.
class Leaders {
 public:
  Leaders(Index count, double floor) : count_(count), floor_(floor) {
    entries_.reserve(2 * count + 1);
  }

  double floor() const { return floor_; }
  void offer(double score, Index position) {
    if (!(score > floor_)) return;
    entries_.push_back({score, position});
    if (length(entries_) > 2 * count_) prune();
  }
  std::vector<Index> positions() {
    if (length(entries_) > count_) prune();
    std::vector<Index> out;
    for (const Entry& entry : entries_) out.push_back(entry.position);
    return out;
  }

 private:
  struct Entry {
    double score;
    Index position;
  };

  void prune() {
    const auto last = entries_.begin() + count_ - 1;
    std::nth_element(entries_.begin(), last, entries_.end(),
                     [](const Entry& a, const Entry& b) { return a.score > b.score; });
    floor_ = last->score;
    entries_.resize(count_);
  }

  Index count_;
  double floor_;
  std::vector<Entry> entries_;
};

template <class T>
void reorder(std::vector<T>& values, const std::vector<Index>& order) {
  const std::vector<T> old(values.begin(), values.begin() + length(order));
  for (Index k = 0; k < length(order); ++k) values[k] = old[order[k]];
}

}  // namespace

Extremes Variables::extremes(Index count) const {
  Extremes out;
  for (Index k = 0; k < count; ++k) {
    const double g = gradient[k];
    if ((g > out.highest) & can_rise(k)) out.highest = g;
    if ((g < out.lowest) & can_fall(k)) out.lowest = g;
  }
  return out;
}

void Variables::permute(const std::vector<Index>& order) {
  for (auto* ids : {&row, &origin}) reorder(*ids, order);
  for (auto* values : {&beta, &gradient, &lower, &upper}) reorder(*values, order);
}

void choose_working_set(const Variables& v, Index active, const Extremes& extremes, Index size,
                        std::vector<Index>& chosen) {
  if (active <= size) {
    chosen.resize(active);
    std::iota(chosen.begin(), chosen.end(), 0);
    return;
  }
  std::vector<Index> kept;
  std::vector<char> taken(active);
  for (const Index k : chosen) {
    if (length(kept) >= size / 2 || !v.is_free(k)) continue;
    kept.push_back(k);
    taken[k] = 1;
  }

  // A variable counts on one side only: a free one by which side of the middle it is on.
  const Index each = (size - length(kept)) / 2;
  Leaders risers(each, extremes.lowest), fallers(each, -extremes.highest);
  const double middle = extremes.middle();
  for (Index k = 0; k < active; ++k) {
    const double g = v.gradient[k];
    const bool rises = v.can_rise(k), falls = v.can_fall(k);
    if (!((rises & (g > risers.floor())) | (falls & (-g > fallers.floor()))) || taken[k] != 0)
      continue;
    if (rises && (!falls || g > middle)) {
      risers.offer(g, k);
    } else {
      fallers.offer(-g, k);
    }
  }
  chosen = risers.positions();
  const std::vector<Index> falling = fallers.positions();
  // Alternate the sides, so that neither is always the first to leave the next set.
  const Index rising = length(chosen);
  chosen.insert(chosen.end(), falling.begin(), falling.end());
  for (Index k = 1; k < std::min(rising, length(falling)); k += 2)
    std::swap(chosen[k], chosen[rising + k - 1]);
  chosen.insert(chosen.end(), kept.begin(), kept.end());
}

}  // namespace ldfcore
