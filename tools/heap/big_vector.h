// A vector with an entry for each object of a heap. Graph searches jump all over these, and on
// small pages most of their time would go to translating addresses.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>
#include <vector>

namespace startrail {

// NOLINTBEGIN(readability-identifier-naming): the standard library sets these names
template <typename T>
struct HugePageAllocator {
  using value_type = T;

  static T* allocate(size_t count) {
    void* memory = mmap(nullptr, count * sizeof(T), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    madvise(memory, count * sizeof(T), MADV_HUGEPAGE);
    return static_cast<T*>(memory);
  }
  static void deallocate(T* memory, size_t count) { munmap(memory, count * sizeof(T)); }
  bool operator==(const HugePageAllocator&) const = default;
};
// NOLINTEND(readability-identifier-naming)

template <typename T>
using BigVector = std::vector<T, HugePageAllocator<T>>;

}  // namespace startrail
