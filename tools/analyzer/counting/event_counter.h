// The loop that all counters share. A counter takes steps one by one, and keeps a summary of each
// segment, so that a run of it costs little. What does not depend on order is multiplied by the
// segment's runs only when the counts are wanted. `Derived` has:
//
//   void Step(const Event& step);
//   const void* AddressOf(Token token);            // what Step will read
//   void Summarize(Steps steps, Summary& summary); // may add to `effects_`
//   void Run(Summary& summary, uint32_t depth);    // `runs` does not include this one yet
//   void Flush(Steps steps, Summary& summary);     // counts its `runs`
//   void Other(const Event& event);                // partial paths, threads and gaps
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/sparse_array.h"
#include "tools/analyzer/counting/event_batch.h"

namespace startrail {

// Counting is bound by cache misses. So all that a run reads lies close together, in two arrays.
struct SegmentSummary {
  uint64_t runs = 0;
  uint32_t first_step = 0;
  uint32_t first_effect = 0;
  uint16_t steps = 0;
  uint16_t effects = 0;
};

template <typename Derived, typename Summary, typename Effect = char, typename Event = CountEvent>
class EventCounter {
 public:
  // Looking ahead must not start from a null pointer.
  EventCounter() { effects_.reserve(kMaxSteps); }

  void Count(std::span<const Event> events) {
    auto& self = static_cast<Derived&>(*this);
    for (size_t at = 0; at < events.size(); ++at) {
      const Event& event = events[at];
      if (event.kind == CountEvent::kSegment) {
        __builtin_prefetch(summaries_.data() + (&event)[kFar].id);
        if constexpr (sizeof(Effect) > 1) {
          const uint32_t soon = (&event)[kNear].id;
          const Effect* const effects =
              effects_.data() + summaries_[soon < summaries_.size() ? soon : 0].first_effect;
          __builtin_prefetch(effects);
          __builtin_prefetch(effects + 64 / sizeof(Effect));
        }
        Summary& summary = summaries_[event.id];
        self.Run(summary, event.value);
        if (summary.runs++ == 0) unflushed_.push_back(event.id);
      } else if (event.kind == CountEvent::kStep) {
        __builtin_prefetch(self.AddressOf((&event)[kNear].id));
        self.Step(event);
      } else if (event.kind == CountEvent::kDefinition) {
        Define(event.id, events.subspan(at + 1, event.value));
        at += event.value;
      } else if (event.kind == CountEvent::kForget) {
        FlushSegments();
        summaries_.clear();
        step_count_ = 0;
        effects_.clear();
      } else {
        self.Other(event);
      }
    }
  }

 protected:
  using Steps = std::span<const Event>;

  std::span<Effect> EffectsOf(const Summary& summary) {
    return {effects_.data() + summary.first_effect, summary.effects};
  }
  void FlushSegments() {
    for (const uint32_t id : unflushed_) {
      Summary& summary = summaries_[id];
      static_cast<Derived&>(*this).Flush({steps_.data() + summary.first_step, summary.steps},
                                         summary);
      summary.runs = 0;
    }
    unflushed_.clear();
  }

  // For counters that have nothing to do there.
  const void* AddressOf(Token /*token*/) { return this; }
  void Summarize(Steps /*steps*/, Summary& /*summary*/) {}
  void Run(Summary& /*summary*/, uint32_t /*depth*/) {}
  void Other(const Event& /*event*/) {}

  std::vector<Effect> effects_;

 private:
  // How many events ahead memory is fetched into the processor's cache. A list has spare events.
  static constexpr size_t kNear = 8;
  static constexpr size_t kFar = 20;

  void Define(uint32_t id, Steps steps) {
    summaries_.resize(std::max<size_t>(summaries_.size(), id + 1));
    Summary& summary = summaries_[id];
    summary.first_step = step_count_;
    summary.steps = steps.size();
    steps_.GrowTo(step_count_ += steps.size());
    std::ranges::copy(steps, steps_.data() + summary.first_step);
    summary.first_effect = effects_.size();
    static_cast<Derived&>(*this).Summarize(steps, summary);
    summary.effects = effects_.size() - summary.first_effect;
  }

  std::vector<Summary> summaries_;
  SparseArray<Event> steps_;  // large, and so grown without copying
  size_t step_count_ = 0;
  std::vector<uint32_t> unflushed_;
};

}  // namespace startrail
