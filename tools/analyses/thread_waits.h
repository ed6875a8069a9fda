// Pairs the records that begin and end a thread's waits.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "proto/container/trace.h"
#include "tools/analyzer/model/profile.h"

namespace startrail {

struct ThreadWait {
  enum Kind : uint8_t { kBlocked, kWaiting, kParked };

  Kind kind = kBlocked;
  uint64_t start = 0;
  std::optional<uint64_t> end;        // nothing if the trace does not have it
  ClassId class_id = ClassId::kNone;  // of the monitor, or of the park's blocker
  ObjectId object = ObjectId::kNone;
  Site site;  // only for kBlocked
};

// One for each thread.
class ThreadWaits {
 public:
  explicit ThreadWaits(const Schema& schema);

  // Gives the wait that the record ends, or shows to have ended unseen.
  std::optional<ThreadWait> Take(const Record& record);
  // Those that have begun and not ended.
  std::vector<ThreadWait> Unfinished() const;

 private:
  struct Pairing {
    const RecordType* begin;
    const RecordType* end;
    std::optional<ThreadWait> open = {};
  };

  std::array<Pairing, 3> kinds_;
};

}  // namespace startrail
