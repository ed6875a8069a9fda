#include "base/sparse_array.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <new>
#include <string_view>
#include <tuple>

namespace startrail {

void SparseBytes::GrowTo(size_t size) {
  const size_t old_size = bytes_.get_deleter().size;
  if (size <= old_size) return;
  size = std::max<size_t>(std::bit_ceil(size), getpagesize());
  void* mapped = old_size == 0 ? mmap(nullptr, size, PROT_READ | PROT_WRITE,
                                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)
                               : mremap(data(), old_size, size, MREMAP_MAYMOVE);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  std::ignore = bytes_.release();
  bytes_ = {static_cast<char*>(mapped), Unmap{size}};
}

void SparseBytes::Clear(size_t begin, size_t end) {
  std::fill(data() + begin, data() + end, 0);
  const size_t page = getpagesize();
  for (size_t start = begin / page * page; start < end; start += page) {
    if (std::string_view(data() + start, page).find_first_not_of('\0') == std::string_view::npos) {
      madvise(data() + start, page, MADV_DONTNEED);
    }
  }
}

void SparseBytes::Unmap::operator()(char* bytes) const { munmap(bytes, size); }

}  // namespace startrail
