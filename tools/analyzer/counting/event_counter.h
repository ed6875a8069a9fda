// The loop that all counters share. A counter takes steps one by one, and keeps a summary of each
// segment, so that a run of it costs little. What does not depend on order is multiplied by the
// segment's runs only when the counts are wanted. `Derived` has:
//
//   void Step(const Event& step);
//   void Prefetch(Token token);                           // of a step that comes soon
//   void Summarize(std::span<const Event> steps, Summary& summary);
//   void Run(Summary& summary, uint32_t depth);           // `runs` does not include this one yet
//   void Flush(Summary& summary);                         // counts its `runs`
//   void Other(const Event& event);                       // partial paths, threads and gaps
//
// A Summary has `runs`, and a vector `parts`.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tools/analyzer/counting/event_batch.h"

namespace startrail {

template <typename Derived, typename Summary, typename Event = CountEvent>
class EventCounter {
 public:
  void Count(std::span<const Event> events) {
    auto& self = static_cast<Derived&>(*this);
    const auto ahead = [&](size_t at) { return events[std::min(at, events.size() - 1)]; };
    for (size_t at = 0; at < events.size(); ++at) {
      const Event& event = events[at];
      if (event.kind == CountEvent::kStep) {
        self.Prefetch(ahead(at + kFar).id);
        self.Step(event);
      } else if (event.kind == CountEvent::kSegment) {
        __builtin_prefetch(&SummaryIfAny(ahead(at + kFar)));
        __builtin_prefetch(SummaryIfAny(ahead(at + kNear)).parts.data());
        Summary& summary = summaries_[event.id];
        self.Run(summary, event.value);
        if (summary.runs++ == 0) unflushed_.push_back(event.id);
      } else if (event.kind == CountEvent::kDefinition) {
        summaries_.resize(std::max<size_t>(summaries_.size(), event.id + 1));
        self.Summarize(events.subspan(at + 1, event.value), summaries_[event.id]);
        at += event.value;
      } else if (event.kind == CountEvent::kForget) {
        FlushSegments();
        summaries_.clear();
      } else {
        self.Other(event);
      }
    }
  }

 protected:
  void FlushSegments() {
    for (const uint32_t id : unflushed_) {
      static_cast<Derived&>(*this).Flush(summaries_[id]);
      summaries_[id].runs = 0;
    }
    unflushed_.clear();
  }

  // For counters that have nothing to do there.
  void Prefetch(Token /*token*/) {}
  void Run(Summary& /*summary*/, uint32_t /*depth*/) {}
  void Other(const Event& /*event*/) {}

 private:
  // How many events ahead memory is fetched into the processor's cache.
  static constexpr size_t kNear = 4;
  static constexpr size_t kFar = 10;

  const Summary& SummaryIfAny(const Event& event) const {
    return summaries_[event.kind == CountEvent::kSegment && event.id < summaries_.size() ? event.id
                                                                                         : 0];
  }

  std::vector<Summary> summaries_;
  std::vector<uint32_t> unflushed_;
};

}  // namespace startrail
