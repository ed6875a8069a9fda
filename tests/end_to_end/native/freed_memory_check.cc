// Preloaded into a JVM, this keeps freed blocks of middling size, such as its records of threads
// and the probes' buffers, and fails the process at exit if one has been written to.
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <span>

extern "C" void __libc_free(void* block);  // NOLINT(*-reserved-identifier, *-identifier-naming)

namespace {

constexpr size_t kSmallest = 1024;
constexpr size_t kLargest = 8192;
constexpr char kFilling = 0x5a;

std::array<std::atomic<char*>, 200'000> blocks;
std::atomic<size_t> count = 0;

std::span<char> BytesOf(void* block) {
  return {static_cast<char*>(block), malloc_usable_size(block)};
}

[[gnu::destructor]] void Check() {
  for (char* block : blocks) {
    if (std::ranges::all_of(BytesOf(block), [](char byte) { return byte == kFilling; })) continue;
    std::fputs("freed memory was written to\n", stderr);
    _exit(1);
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] void free(void* block) noexcept {
  const std::span<char> bytes = BytesOf(block);
  if (bytes.size() < kSmallest || bytes.size() > kLargest) return __libc_free(block);
  const size_t index = count++;
  if (index >= blocks.size()) return __libc_free(block);
  std::ranges::fill(bytes, kFilling);
  blocks[index] = bytes.data();
}
