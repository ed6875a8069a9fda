// A trigger cuts a trace into intervals, and every operation then gets a profile of each. It says
// how far the run has come in its own unit; an interval ends at each multiple of its period.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "tools/analyzer/operation.h"

namespace startrail {

class Trigger : public Transformer {
 public:
  Trigger(std::string_view unit, uint64_t period) : unit_(unit), period_(period), next_(period) {}

  // Replay asks before each chunk, after each record, and after each path with its operands.
  bool due() const { return position_ >= next_; }
  virtual void BeforeChunk(const Chunk& /*chunk*/) {}
  virtual Interval EndInterval() {
    const Interval interval{++intervals_, unit_, start_, position_};
    StartHere();
    return interval;
  }

  void Advance(uint64_t steps) { position_ += steps; }
  void AdvanceTo(uint64_t position) { position_ = std::max(position_, position); }
  uint64_t period() const { return period_; }

 protected:
  void StartHere() {
    start_ = position_;
    next_ = position_ - position_ % period_ + period_;
  }

 private:
  std::string_view unit_;
  uint64_t period_;
  uint64_t next_;
  uint64_t start_ = 0;
  uint64_t position_ = 0;
  uint64_t intervals_ = 0;
};

}  // namespace startrail
