#include <mimalloc.h>

#include <cstdlib>
#include <new>

// Replaces `new` and `delete` for the whole process; the library's other forms call these. DuckDB plans a statement
// with thousands of small allocations, at which mimalloc is quick. Large ones it keeps for too long to stay under a
// limit.

void* operator new(std::size_t size) {
  constexpr std::size_t kLargestSmall = 1024;
  void* block = size <= kLargestSmall ? mi_malloc_small(size) : std::malloc(size);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void operator delete(void* block) noexcept {
  mi_is_in_heap_region(block) ? mi_free(block) : std::free(block);
}

void operator delete(void* block, std::size_t /*size*/) noexcept {
  operator delete(block);
}
