// What one native thread records: flow words, and records placed between them.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>

#include "proto/catalogue.h"
#include "proto/ids.h"
#include "proto/value.h"

namespace startrail {

// Only its own thread calls these. Probes store words straight into the log's buffer and tell it
// nothing: buffers start zeroed and no word is zero, so the first zero marks the end.
class ThreadLog {
 public:
  // A probe may store up to kMaxProbeWords words at `cursor` whenever cursor < limit.
  struct Window {
    uint32_t* cursor;
    uint32_t* limit;
  };
  static constexpr int kMaxProbeWords = 4;

  // Appends the words, and changes buffers if this one is full. No other call ends a window.
  Window Append(std::span<const uint32_t> words);
  // Places a word after those stored so far, without touching the window.
  void Inject(uint32_t word);
  // Places a record there. `values` has every field of the catalogue entry, in its order.
  void Emit(RecordId id, std::initializer_list<Value> values);
  // What follows belongs to another thread, as when a virtual thread mounts on this one.
  void SwitchTo(ThreadId thread);
};

}  // namespace startrail
