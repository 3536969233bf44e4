#include "svm/kernel_cache.h"

#include <algorithm>

#include "core/check.h"

namespace ldfcore {

void KernelCache::reset(Index keys, Index column_bytes) {
  column_bytes_ = round_up(column_bytes, 64);
  // Equal chunks that fill the budget, each with room for many columns.
  const double wanted = std::min(budget_, std::max<double>(4 << 20, 16 * double(column_bytes_)));
  if (double(chunk_bytes_) < wanted) {
    chunks_.clear();
    chunk_bytes_ = Index(std::ceil(wanted));
  }
  const double chunks = std::floor((budget_ + 1) / double(chunk_bytes_));
  const Index per_chunk = chunk_bytes_ / column_bytes_;
  capacity_ = Index(std::min(double(keys), chunks * double(per_chunk)));
  slots_.assign(1, {nullptr, -1, 0, 0});
  slot_of_.assign(keys, 0);
}

void* KernelCache::find(Index key) {
  const Index slot = slot_of_[key];
  if (slot == 0) return nullptr;
  unlink(slot);
  make_newest(slot);
  return slots_[slot].column;
}

void* KernelCache::insert(Index key) {
  Index slot = length(slots_);
  if (slot <= capacity_) {
    slots_.push_back({new_column(), key, 0, 0});
  } else {
    slot = slots_[0].newer;
    unlink(slot);
    slot_of_[slots_[slot].key] = 0;
    slots_[slot].key = key;
  }
  slot_of_[key] = slot;
  make_newest(slot);
  return slots_[slot].column;
}

void KernelCache::unlink(Index slot) {
  slots_[slots_[slot].newer].older = slots_[slot].older;
  slots_[slots_[slot].older].newer = slots_[slot].newer;
}

void KernelCache::make_newest(Index slot) {
  slots_[slot].older = slots_[0].older;
  slots_[slot].newer = 0;
  slots_[slots_[0].older].newer = slot;
  slots_[0].older = slot;
}

std::byte* KernelCache::new_column() {
  const Index index = length(slots_) - 1, per_chunk = chunk_bytes_ / column_bytes_;
  if (index / per_chunk == length(chunks_)) chunks_.emplace_back(chunk_bytes_);
  return chunks_[index / per_chunk].data() + index % per_chunk * column_bytes_;
}

}  // namespace ldfcore
