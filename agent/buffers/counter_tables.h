// The counters that probes raise where no order is wanted. Each thread has a table of its own, so
// no update is lost and none needs a lock. docs/design/counters.md has a drawing.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "base/file_descriptor.h"
#include "proto/flow/flow.h"

namespace startrail {

// By how much a counter has grown.
struct CounterGain {
  Token token = 0;
  ClassId allocated = ClassId::kNone;  // if the path ends with a `new`
  uint64_t count = 0;
};

class CounterTables {
 public:
  // As in StartrailProbes.java. Later tokens have no counters, and are stored as words.
  static constexpr size_t kTokens = size_t{1} << 22;
  // A counter for each path, and then a counter and a class for each path that ends with a `new`.
  static constexpr size_t kSlots = 3 * kTokens;
  // A table's slots are followed by the values that they had at the last harvest.
  static constexpr size_t kTableBytes = 2 * kSlots * sizeof(uint64_t);
  // From the origin. Nobody reads this table.
  static constexpr size_t kMutedTable = kTableBytes;

  CounterTables() = default;
  CounterTables(const CounterTables&) = delete;
  CounterTables& operator=(const CounterTables&) = delete;
  ~CounterTables();

  // Maps the origin, and makes tables required.
  absl::Status Reserve();
  // Whether some probes may raise counters.
  bool required() const { return required_; }
  void StopRequiring() { required_ = false; }
  // The table of all threads that have none of their own. Null unless it was reserved.
  uint64_t* origin() const { return origin_; }

  // Null if there is no address space left.
  uint64_t* Take();
  void GiveBack(uint64_t* table);
  size_t in_use() const { return in_use_; }

  // All since the last harvest of that table. Its thread may go on meanwhile.
  std::vector<CounterGain> Harvest(uint64_t* table) const;

 private:
  uint64_t* origin_ = nullptr;
  FileDescriptor page_map_;
  std::atomic<bool> required_ = false;
  std::atomic<size_t> in_use_ = 0;
};

}  // namespace startrail
