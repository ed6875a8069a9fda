// What a simulator of a collector needs of a graph: allocations, pointer updates, entries and
// exits, with each death in its place.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "tools/analyzer/model/profile.h"
#include "tools/graph/stored_graph.h"

namespace startrail {

struct GcEvent {
  // The letters of Elephant Tracks.
  enum Kind : char {
    kInstance = 'N',
    kArray = 'A',
    kExisting = 'I',
    kMadeByJvm = 'V',
    kUpdate = 'U',
    kDeath = 'D',
    kEntry = 'M',
    kExit = 'E',
    kExitByException = 'X',
  };

  Kind kind = kInstance;
  ThreadId thread = ThreadId::kNone;
  uint32_t object = 0;  // or the receiver; 0 for a static field or method
  ClassId class_id = ClassId::kNone;
  uint64_t size = 0;
  uint32_t length = 0;
  Site place = {};             // of an allocation, or a method's start
  uint64_t site = 0;           // a number for an allocation's place, or 0
  bool first_at_site = false;  // among the allocations
  uint32_t field = 0;          // a GraphField's number, or an index
  uint32_t old_target = 0;
  uint32_t target = 0;  // or the exception
};

class GcEvents {
 public:
  explicit GcEvents(StoredGraph& graph) : graph_(graph) {}

  // Stops soon after `take` has given false. The first call takes one pass more, to find the
  // deaths.
  absl::Status ForEach(bool with_calls, const std::function<bool(const GcEvent&)>& take);

 private:
  StoredGraph& graph_;
  IdArray<uint64_t> deaths_;  // as GraphMoment::event; 0 for none
  std::optional<absl::Status> found_;
};

}  // namespace startrail
