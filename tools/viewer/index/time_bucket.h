// The totals of one stretch of a trace. A series is one measure of one table, and its cells say
// how much of it each key had on each thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "proto/records/ids.h"
#include "tools/viewer/index/trace_position.h"

namespace startrail::viewer {

using Key = uint32_t;
using ThreadIndex = uint32_t;  // a thread
using SeriesId = uint32_t;

// Sums by key, at a cost that follows the keys in use and not all that exist.
class Counter {
 public:
  void Add(Key key, uint64_t amount) {
    if (key >= values_.size() || values_[key] == 0) Touch(key);
    values_[key] += amount;
  }
  bool empty() const { return touched_.empty(); }
  const std::vector<Key>& touched() const { return touched_; }
  uint64_t operator[](Key key) const { return values_[key]; }
  // Appends the sums as one run of cells, and starts again from zero.
  void Drain(ThreadIndex thread_index, std::string& cells);

 private:
  void Touch(Key key);

  std::vector<uint64_t> values_;
  std::vector<Key> touched_;
};

inline uint64_t TakeCellNumber(const char*& next) {
  uint64_t number = 0;
  for (int shift = 0;; shift += 7) {
    const auto byte = static_cast<uint8_t>(*next++);
    number |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return number;
  }
}

struct SampledFrame {
  MethodId method = MethodId::kNone;
  // The step at which a sample first had this call. It tells one long call from several short ones.
  uint64_t since = 0;
};

struct TimeBucket : Range {
  // Runs of varints: a thread, pairs of key + 1 and value, then 0. A key may come more than once.
  std::map<SeriesId, std::string> cells;
  // The thread that ran last, and its stack from the bottom.
  ThreadIndex thread_index = 0;
  std::vector<SampledFrame> stack;

  // Calls visit(Key, ThreadIndex, int64_t value).
  template <typename Visit>
  void ForEach(SeriesId series, Visit&& visit) const {
    const auto found = cells.find(series);
    if (found == cells.end()) return;
    const char* next = found->second.data();
    for (const char* const last = next + found->second.size(); next < last;) {
      const auto run_thread = static_cast<ThreadIndex>(TakeCellNumber(next));
      while (const uint64_t key = TakeCellNumber(next)) {
        visit(static_cast<Key>(key - 1), run_thread, static_cast<int64_t>(TakeCellNumber(next)));
      }
    }
  }

  size_t memory() const;
  // Takes in the bucket that follows this one. Pack should come after the last.
  void Absorb(TimeBucket next);
  // Leaves one cell for each key and thread.
  void Pack(Counter& scratch);
};

}  // namespace startrail::viewer
