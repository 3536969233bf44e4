#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "ldfcore/matrix.h"

namespace ldfcore {

inline Index round_up(Index value, Index multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

namespace detail {
struct AlignedDelete {
  std::size_t alignment;
  void operator()(void* memory) const;
};
using AlignedMemory = std::unique_ptr<void, AlignedDelete>;
AlignedMemory allocate_aligned(std::size_t bytes);
}  // namespace detail

/// Faulting in small pages costs more than filling them, so large untouched memory asks for huge
/// ones.
void prefer_huge_pages(void* memory, std::size_t bytes);

template <class T>
std::vector<T> zeros(Index size) {
  std::vector<T> values;
  values.reserve(size);
  prefer_huge_pages(values.data(), size * sizeof(T));
  values.resize(size);
  return values;
}

/// Uninitialised scratch memory on a cache line boundary. It only grows, and growing discards it.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(Index size) { reserve(size); }

  T* reserve(Index size) {
    if (size > capacity_ || !memory_) {
      memory_.reset();
      memory_ = detail::allocate_aligned(static_cast<std::size_t>(size) * sizeof(T));
      capacity_ = size;
    }
    return data();
  }
  T* data() const { return static_cast<T*>(memory_.get()); }
  Index capacity() const { return capacity_; }

 private:
  detail::AlignedMemory memory_;
  Index capacity_ = 0;
};

/// Zeros, whose pages take memory only once they are written: a table by column number costs what
/// the columns in use cost.
std::shared_ptr<std::int32_t> zeroed_table(Index size);

/// A view of consecutive elements.
template <class T>
struct Span {
  Span(const T* first, Index count) : data(first), size(count) {}
  Span(const std::vector<T>& all)  // NOLINT(google-explicit-constructor)
      : Span(all.data(), static_cast<Index>(all.size())) {}

  const T& operator[](Index i) const { return data[i]; }
  const T* begin() const { return data; }
  const T* end() const { return data + size; }
  /// At most `count` elements from `first` on.
  Span part(Index first, Index count) const {
    return {data + first, count < size - first ? count : size - first};
  }

  const T* data;
  Index size;
};

}  // namespace ldfcore
