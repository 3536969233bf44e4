#include "core/buffer.h"

#include <cstdlib>
#include <new>

#if defined(__linux__)
#include <sys/mman.h>
#endif

namespace ldfcore {

std::shared_ptr<std::int32_t> zeroed_table(Index size) {
  auto* table = static_cast<std::int32_t*>(std::calloc(size, sizeof(std::int32_t)));
  if (table == nullptr) throw std::bad_alloc();
  return {table, std::free};
}

namespace detail {

void AlignedDelete::operator()(void* memory) const {
  ::operator delete(memory, std::align_val_t(alignment));
}

AlignedMemory allocate_aligned(std::size_t bytes) {
  // Faulting in small pages costs more than filling them, so large buffers ask for huge ones.
  constexpr std::size_t kHugePage = std::size_t(2) << 20;
  const std::size_t alignment = bytes >= kHugePage ? kHugePage : 64;
  AlignedMemory memory(::operator new(bytes, std::align_val_t(alignment)), {alignment});
#if defined(__linux__)
  if (bytes >= kHugePage) madvise(memory.get(), bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

}  // namespace detail
}  // namespace ldfcore
