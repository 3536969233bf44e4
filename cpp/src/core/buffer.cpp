#include "core/buffer.h"

#include <cstdlib>
#include <new>

#if defined(__linux__)
#include <sys/mman.h>
#endif

namespace ldfcore {

namespace {

constexpr std::size_t kHugePage = std::size_t(2) << 20;

}  // namespace

void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#if defined(__linux__)
  if (std::align(kHugePage, kHugePage, memory, bytes) != nullptr)
    madvise(memory, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
}

Matrix::Matrix(Index row_count, Index col_count)
    : rows(row_count), cols(col_count), values(zeros<double>(row_count * col_count)) {}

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
  const std::size_t alignment = bytes >= kHugePage ? kHugePage : 64;
  AlignedMemory memory(::operator new(bytes, std::align_val_t(alignment)), {alignment});
  prefer_huge_pages(memory.get(), bytes);
  return memory;
}

}  // namespace detail
}  // namespace ldfcore
