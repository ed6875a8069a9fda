// Arguments and results that a thread's probes have stored without calling native code, each with
// the place in the flow where it belongs. docs/design/probes.md has the layout.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "proto/records/entry_codec.h"

namespace startrail {

class StagedValues {
 public:
  // As in StartrailProbes.java.
  static constexpr size_t kSlots = 4096;
  static constexpr size_t kMostValues = 3;
  static constexpr uint64_t kIsResult = 1 << 24;

  // Leaves its pages untouched, as many threads record only a few values.
  StagedValues() { Clear(); }  // NOLINT(*-member-init)

  // For the probes.
  const void* address() const { return slots_.data(); }
  // Moves to `entries` the records that lie among the words, or just after them.
  void MoveTo(EntryList& entries, std::span<const uint32_t> words);
  // Only for the thread whose probes store here, once all has been moved.
  void Clear();

 private:
  // The first holds how many bytes of the others are in use.
  std::array<uint64_t, kSlots> slots_;
  size_t next_ = 1;
};

}  // namespace startrail
