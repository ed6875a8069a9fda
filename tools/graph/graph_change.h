// What a replay tells a DeathFinder, in a form that can wait for another thread.
#pragma once

#include <cstdint>

namespace startrail {

struct GraphChange {
  enum Kind : uint8_t {
    kBytes,     // the time is the bytes allocated by the instant `since`
    kMention,   // the object is last named in the epoch `place`, and last used at `since`
    kObject,    // born at `since`; `place` is its length, and `other` its group
    kExisting,  // the same, for one that was there before the recording began
    kHold,
    kRelease,
    kUse,
    kField,  // `place` is the slot, and `other` the target
    kElement,
    kWeakField,
    kEpoch,  // `since` starts
  };

  Kind kind = kUse;
  uint32_t id = 0;
  uint32_t other = 0;
  uint32_t place = 0;
  uint64_t time = 0;
  uint64_t since = 0;
};

}  // namespace startrail
