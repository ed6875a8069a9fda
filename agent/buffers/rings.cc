#include "agent/buffers/rings.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

namespace startrail {
namespace {

constexpr uintptr_t kPage = 4096;
constexpr uintptr_t kSlot = sizeof(uint32_t);
// Rings are this far apart, so that no cursor has the bit that a probe clears.
constexpr uintptr_t kStride = 2 * kLapBytes;
// Threads go on starting while the probes change.
constexpr size_t kMostRings = Rings::kMostThreads + 64;
constexpr size_t kMappingBytes = (kMostRings + 2) * kStride;
constexpr size_t kOriginBytes = kMutedCursor + kLapBytes + kPage;
static_assert((kCursorOrigin - kSlot) % kStride == 0);

void* MapWithoutAccess(void* where, size_t bytes) {
  void* memory = mmap(where, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return memory == MAP_FAILED ? nullptr : memory;
}

char* PageInFront(uint32_t* ring) { return reinterpret_cast<char*>(ring) - kSlot - kPage; }

}  // namespace

Rings::~Rings() {
  if (origin_ != nullptr) munmap(origin_, kOriginBytes);
  if (mapping_ != nullptr) munmap(mapping_, kMappingBytes);
}

absl::Status Rings::Reserve() {
  if (getpagesize() != kPage) return absl::UnimplementedError("pages are not of 4 KB");
  auto* const wanted = reinterpret_cast<char*>(kCursorOrigin - kSlot);  // NOLINT(*-int-to-ptr)
  origin_ = MapWithoutAccess(wanted, kOriginBytes);
  if (origin_ != wanted) return absl::UnavailableError("the rings' address is taken");
  mapping_ = static_cast<char*>(MapWithoutAccess(nullptr, kMappingBytes));
  if (mapping_ == nullptr ||
      mprotect(wanted + kMutedCursor, kLapBytes + kPage, PROT_READ | PROT_WRITE) != 0) {
    return absl::ResourceExhaustedError("there is no memory for rings");
  }
  required_ = true;
  return absl::OkStatus();
}

uint32_t* Rings::Take() {
  const std::lock_guard lock(mutex_);
  if (free_.empty()) {
    if (made_ == kMostRings) return nullptr;
    char* const aligned = mapping_ - reinterpret_cast<uintptr_t>(mapping_) % kStride;
    auto* const ring = reinterpret_cast<uint32_t*>(aligned + (made_ + 2) * kStride + kSlot);
    if (mprotect(PageInFront(ring), kPage + kLapBytes, PROT_READ | PROT_WRITE) != 0) return nullptr;
    ++made_;
    free_.push_back(ring);
  }
  uint32_t* const ring = free_.back();
  free_.pop_back();
  ++in_use_;
  return ring;
}

void Rings::GiveBack(uint32_t* ring) {
  // It fails on locked memory.
  if (madvise(PageInFront(ring), kPage + kLapBytes, MADV_DONTNEED) != 0)
    std::fill_n(PageInFront(ring), kPage + kLapBytes, 0);
  const std::lock_guard lock(mutex_);
  free_.push_back(ring);
  --in_use_;
}

bool Rings::IsGuard(uintptr_t address) const {
  return address - kCursorOrigin < kLapBytes ||
         (address - reinterpret_cast<uintptr_t>(mapping_) < kMappingBytes &&
          address % kStride == kLapBytes);
}

}  // namespace startrail
