// How many bytes had been allocated by each recent instant.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "tools/graph/graph_time.h"

namespace startrail {

class AllocationHistory {
 public:
  void Add(Instant from, uint64_t bytes) {
    if (bytes != steps_.back().bytes) steps_.push_back({std::max(from, steps_.back().from), bytes});
  }

  // The search starts at the last answer, as most questions come nearly in order.
  uint64_t BytesAt(Instant instant) {
    size_t low = last_;
    size_t high = last_ + 1;
    for (size_t stride = 1; low > 0 && steps_[low].from > instant; stride *= 2)
      high = std::exchange(low, low - std::min(low, stride));
    for (size_t stride = 1; high < steps_.size() && steps_[high].from <= instant; stride *= 2)
      low = std::exchange(high, std::min(high + stride, steps_.size()));
    const Step* const steps = steps_.data();
    last_ = std::ranges::upper_bound(steps + low + 1, steps + high, instant, {}, &Step::from) -
            steps - 1;
    return steps_[last_].bytes;
  }

  void ForgetBefore(Instant instant) {
    BytesAt(instant);
    steps_.erase(steps_.begin(), steps_.begin() + static_cast<ptrdiff_t>(std::exchange(last_, 0)));
  }

 private:
  struct Step {
    Instant from = 0;
    uint64_t bytes = 0;
  };

  std::vector<Step> steps_ = {Step()};
  size_t last_ = 0;
};

}  // namespace startrail
