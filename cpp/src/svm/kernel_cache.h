// Kernel columns of one length, with the least recently used evicted first.
#pragma once

#include <cstddef>
#include <vector>

#include "core/buffer.h"

namespace ldfcore {

class KernelCache {
 public:
  /// Memory is taken only as columns arrive, and is kept across reset().
  explicit KernelCache(double bytes) : budget_(bytes) {}

  /// Empties the cache and sets it up for keys in [0, keys).
  void reset(Index keys, Index column_bytes);
  Index capacity() const { return capacity_; }

  /// The column, now the most recently used, or null.
  void* find(Index key);
  /// Room for a column that is not in the cache.
  void* insert(Index key);

 private:
  /// Slots form a ring by age through slots_[0], which holds no column.
  struct Slot {
    std::byte* column;
    Index key;
    Index newer;
    Index older;
  };

  void unlink(Index slot);
  void make_newest(Index slot);
  std::byte* new_column();

  double budget_;
  Index column_bytes_ = 0;
  Index capacity_ = 0;
  Index chunk_bytes_ = 0;
  std::vector<Buffer<std::byte>> chunks_;
  std::vector<Slot> slots_;
  std::vector<Index> slot_of_;  // 0 if absent.
};

}  // namespace ldfcore
