// Buffers for probes that check no limit. Such a probe stores at kCursorOrigin + cursor, adds four
// to the cursor, and clears its bit kLapBytes. Only a ring's last slot lies on a page without
// access, so that store faults once a lap. docs/design/probes.md has a drawing.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

#include "absl/status/status.h"

namespace startrail {

// As in StartrailProbes.java. The origin lies below every executable, so no cursor is negative.
inline constexpr uintptr_t kCursorOrigin = 0x2a0004;
inline constexpr uintptr_t kLapBytes = uintptr_t{1} << 16;
// A new thread's cursor is 0, and every slot of that ring faults. No slot of this one does.
inline constexpr uintptr_t kMutedCursor = 2 * kLapBytes;

class Rings {
 public:
  static constexpr size_t kWords = kLapBytes / sizeof(uint32_t);
  // A ring cannot shrink, and takes two of the process's mappings. So more threads than this must
  // have probes that check.
  static constexpr size_t kMostThreads = 256;

  Rings() = default;
  Rings(const Rings&) = delete;
  Rings& operator=(const Rings&) = delete;
  ~Rings();

  // Maps the memory, and makes them required.
  absl::Status Reserve();
  // Whether some probes may check no limit.
  bool required() const { return required_; }
  void StopRequiring() { required_ = false; }

  // The first slot of a ring of zeros, with a page of zeros in front. Null if there is none left.
  uint32_t* Take();
  void GiveBack(uint32_t* ring);
  size_t in_use() const { return in_use_; }

  // Whether a probe's store there is meant to fault. Safe in a signal handler.
  bool IsGuard(uintptr_t address) const;

 private:
  void* origin_ = nullptr;
  char* mapping_ = nullptr;
  std::atomic<bool> required_ = false;
  std::atomic<size_t> in_use_ = 0;
  std::mutex mutex_;
  size_t made_ = 0;
  std::vector<uint32_t*> free_;
};

}  // namespace startrail
