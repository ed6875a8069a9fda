// All the snapshots of one JVM's heap, from a trace or as they arrive. They wait on disk, and take
// 24 bytes of memory each.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/temporary_file.h"
#include "proto/control/live_protocol.h"

namespace startrail::viewer {

using EventCounts = std::array<uint64_t, kLayoutEventCount>;

using TileRange = std::array<size_t, 2>;  // the first, and one past the last

// GCspy's counters, and its timers in nanoseconds since the snapshot before.
struct Meters {
  EventCounts counts = {};
  uint64_t elapsed = 0;
  uint64_t compensation = 0;
  uint64_t used_before = 0;  // bytes, in the snapshot before
};

struct Snapshot {
  size_t index = 0;
  Meters meters;
  HeapLayout layout;
};

// One thread at a time may add, and any may read.
class History {
 public:
  History(std::string name, LiveInfo jvm) : name_(std::move(name)), jvm_(std::move(jvm)) {}

  // Without `counts`, each type's count is that of its snapshots. DataLoss means bytes that are no
  // snapshot; any other failure, that there is no room for more.
  absl::Status Add(std::string_view encoded, const EventCounts* counts = nullptr);
  // Says what the history lacks, once for each text.
  void AddNotice(const std::string& notice);

  const std::string& name() const { return name_; }
  const LiveInfo& jvm() const { return jvm_; }
  size_t size() const;
  // These two take an index below size().
  LayoutEvent EventAt(size_t index) const;
  absl::StatusOr<Snapshot> Read(size_t index) const;
  // For each space, the tiles that ever had memory behind them, and short gaps among those.
  std::vector<std::vector<TileRange>> extents() const;
  std::vector<std::string> notices() const;

 private:
  struct Stored {
    TemporaryFile::Extent place;
    LayoutEvent event;
  };

  const std::string name_;
  const LiveInfo jvm_;
  TemporaryFile file_{TemporaryFile::Storage::kCompressed};
  EventCounts counts_ = {};
  uint64_t last_time_ = 0;
  uint64_t last_compensation_ = 0;
  uint64_t last_used_ = 0;

  mutable std::mutex mutex_;  // for those below
  std::deque<Stored> stored_;
  std::vector<std::vector<bool>> had_memory_;  // by space and tile
  std::vector<std::string> notices_;
};

}  // namespace startrail::viewer
