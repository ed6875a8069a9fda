// What the decoding thread hands to the counters: a stretch of the run as three plain lists. A
// segment that keeps coming is spelt out once, and is a single event after that.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "proto/flow/step_reader.h"

namespace startrail {

struct CountEvent {
  enum Kind : uint8_t {
    kStep,         // `id` is a token, and each list says what `value` is
    kPartialPath,  // the path `id` ran, but for its first `value` instructions
    kSegment,      // the segment `id` ran on a stack of `value` frames
    kDefinition,   // the next `value` events are the steps of segment `id`, which has not run yet
    kForget,       // no segment so far runs again, and their ids are free
    kThread,       // the thread with the serial number `value` runs from here on
    kThreadEnd,    // that thread has ended
    kGap,          // some of that thread's flow is lost
  };
  // A definition's steps are those on a stack of this depth, which no segment can empty.
  static constexpr uint32_t kDefinitionDepth = kMaxSteps + 1;

  uint32_t id : std::bit_width(kMaxToken) = 0;
  uint32_t kind : 3 = kStep;
  uint32_t value = 0;
};

struct AllocationEvent : CountEvent {
  uint32_t length = 0;
};

// Its user sees to it that there is room.
template <typename Event>
class EventList {
 public:
  explicit EventList(size_t capacity) : events_(capacity) {}

  void Add(const CountEvent& event, bool wanted = true) { Put(Event{event}, wanted); }
  // Whether a step belongs in a list is hard for a processor to predict, so this does not branch.
  void Put(const Event& event, bool wanted) {
    events_[size_] = event;
    size_ += wanted ? 1 : 0;
  }
  void Clear() { size_ = 0; }

  size_t size() const { return size_; }
  Event& operator[](size_t index) { return events_[index]; }
  std::span<const Event> events() const { return {events_.data(), size_}; }

 private:
  std::vector<Event> events_;
  size_t size_ = 0;
};

struct EventBatch {
  // For what is added to a list between two checks for room, and for the counters' looking ahead.
  static constexpr size_t kSpare = 2 * kMaxSteps;

  explicit EventBatch(size_t capacity)
      : paths(capacity + kSpare), receivers(capacity + kSpare), allocations(capacity + kSpare) {}

  size_t longest() const { return std::max({paths.size(), receivers.size(), allocations.size()}); }
  template <typename Function>
  void ForEachList(Function function) {
    function(paths);
    function(receivers);
    function(allocations);
  }

  EventList<CountEvent> paths;      // the value is the depth of the frame if it is new, else 0
  EventList<CountEvent> receivers;  // the value is a class, here and in the next
  EventList<AllocationEvent> allocations;
  size_t tokens = 0;  // more than any in the lists
};

}  // namespace startrail
