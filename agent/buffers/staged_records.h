// Values and locks that a thread's probes have stored without calling native code, each with
// the place in the flow where it belongs. docs/design/probes.md has the layout.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "proto/records/entry_codec.h"

namespace startrail {

class Intake;

class StagedRecords {
 public:
  // As in values.java and locks.java.
  static constexpr size_t kSlots = 4096;
  static constexpr size_t kMostValues = 3;
  static constexpr uint64_t kIsResult = 1 << 24;
  static constexpr uint64_t kIsEnter = 1 << 26;
  static constexpr uint64_t kIsExit = 1 << 27;

  // Leaves its pages untouched, as many threads record only a few values.
  StagedRecords() { Clear(); }  // NOLINT(*-member-init)

  // For the probes.
  const void* address() const { return slots_.data(); }
  // Moves to `entries` the records that lie among the words, or just after them.
  void MoveTo(Intake& intake, EntryList& entries, std::span<const uint32_t> words);
  // Only for the thread whose probes store here, once all has been moved.
  void Clear();

 private:
  // Only the probes use these: the ids of monitors, by their addresses.
  [[maybe_unused]] std::array<std::array<uint64_t, 4>, 64> id_cells_{};
  // The first holds how many bytes of the others are in use.
  std::array<uint64_t, kSlots> slots_;
  size_t next_ = 1;
};

}  // namespace startrail
