// Pairs the records that begin and end a thread's waits.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <utility>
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
  explicit ThreadWaits(const Schema& schema)
      : kinds_{{{schema.Find("MonitorContendedEnter"), schema.Find("MonitorContendedEntered")},
                {schema.Find("MonitorWait"), schema.Find("MonitorWaited")},
                {schema.Find("ThreadPark"), schema.Find("ThreadParked")}}} {}

  // Gives the wait that the record ends, or shows to have ended unseen.
  std::optional<ThreadWait> Take(const Record& record) {
    for (size_t kind = 0; kind < kinds_.size(); ++kind) {
      auto& [begin, end, open] = kinds_[kind];
      if (record.type == begin) {
        return std::exchange(open, ThreadWait{static_cast<ThreadWait::Kind>(kind),
                                              record.Get("time").number,
                                              std::nullopt,
                                              ClassId{record.Get("class_id").number},
                                              ObjectId{record.Get("object").number},
                                              {MethodId{record.Get("method_id").number},
                                               record.Get("offset").number}});
      }
      if (record.type != end || !open) continue;
      // Samples do not come in pairs.
      if (begin->period == 1 && end->period == 1 && begin->FindField("time") &&
          end->FindField("time")) {
        open->end = std::max(open->start, record.Get("time").number);
      }
      return std::exchange(open, std::nullopt);
    }
    return std::nullopt;
  }

  // Those that have begun and not ended.
  std::vector<ThreadWait> Unfinished() const {
    std::vector<ThreadWait> waits;
    for (const Pairing& kind : kinds_) {
      if (kind.open) waits.push_back(*kind.open);
    }
    return waits;
  }

 private:
  struct Pairing {
    const RecordType* begin;
    const RecordType* end;
    std::optional<ThreadWait> open = {};
  };

  std::array<Pairing, 3> kinds_;
};

}  // namespace startrail
