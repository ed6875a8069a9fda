// A cached segment adds the same to the counters each time that it runs on the same frames in the
// same calling contexts. Such a segment with its frames is a case. This notes once what the scanner
// counts for a case. After that it only counts the case's runs, and multiplies them out later.
//
// Misses are the exception. Whether a segment's first event at a site misses depends on what the
// site saw before the segment. So each run still looks at the sites that have had several targets.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory_resource>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "proto/flow/flow_walker.h"
#include "tools/viewer/index/time_bucket.h"

namespace startrail::viewer {

// The last event of one kind at a site.
struct Target {
  static constexpr Key kNone = UINT32_MAX;

  uint64_t id = 0;
  Key key = kNone;
  bool varies = false;
  uint8_t visit = 0;  // a guess at its place among those of the case that is being noted
};

class SegmentCounts {
 public:
  // The counters are by series. It asks to be cleared once it has taken about `memory` bytes.
  SegmentCounts(std::vector<Counter>& counters, TracePosition& position, size_t memory)
      : counters_(counters), position_(position), memory_limit_(memory) {}

  // Counts a cached segment, and moves the contexts of the top frames over it. False if the scanner
  // has to feed it instead. EndNote must follow that.
  bool Repeat(const Stretch& stretch, const std::vector<Frame>& stack, std::vector<Key>& contexts,
              ThreadIndex thread_index);

  bool noting() const { return noting_; }
  void NoteCount(SeriesId series, Key key, uint64_t amount);
  // Comes after the target has changed. Gives false if the segment has been there before.
  bool NoteFirstVisit(Target& target, SeriesId misses);
  void EndNote(const std::vector<Key>& contexts);
  // A target has changed for the first time.
  void Vary(Target& target) {
    target.varies = true;
    ++varied_targets_;
  }

  // Adds the thread's runs since the last time to the counters.
  void Flush(ThreadIndex thread_index);
  std::optional<ThreadIndex> AnyUnflushedThread() const;
  bool full() const { return memory_ > memory_limit_; }
  // All must have been flushed.
  void Clear();

 private:
  struct Place {
    Token last = 0;
    Key context = 0;
  };
  // The events of one kind at one site.
  struct Visit {
    Target* target = nullptr;
    uint64_t first_id = 0;  // namesakes share a key, but miss each other
    uint64_t last_id = 0;
    Key first = 0;
    Key last = 0;
    SeriesId misses = 0;
    uint32_t missed = 0;  // by the first event, in the runs that are not yet flushed
  };
  struct Cell {
    uint32_t counter = 0;  // the key, and the series in the low bits
    uint32_t amount = 0;
  };
  // In memory, its frames before and after, its visits and its cells follow it.
  struct Case {
    uint64_t segment = 0;  // its generation and its id
    uint64_t runs = 0;
    uint64_t bytes = 0;
    Case* later = nullptr;  // ran soon after it the last time, and so is worth prefetching
    uint32_t bytecodes = 0;
    ThreadIndex thread_index = 0;
    uint32_t varied_targets = 0;  // when the visits that vary were last moved to the front
    uint16_t cells = 0;
    uint8_t calls = 0;
    uint8_t frames_before = 0;
    uint8_t frames_after = 0;
    uint8_t visits = 0;
    uint8_t varying = 0;

    Place* before() { return reinterpret_cast<Place*>(this + 1); }
    Place* after() { return before() + frames_before; }
    Visit* visit() { return reinterpret_cast<Visit*>(after() + frames_after); }
    Cell* cell() { return reinterpret_cast<Cell*>(visit() + visits); }
  };
  struct Sightings {
    Case* noted = nullptr;
    uint32_t count = 0;
  };

  void StartNote(const Case& draft, Sightings& sightings);
  void Run(Case& known, std::vector<Key>& contexts);

  std::vector<Counter>& counters_;
  TracePosition& position_;
  const size_t memory_limit_;
  size_t memory_ = 0;
  uint32_t varied_targets_ = 1;

  SegmentNotes<Case*> latest_;
  absl::flat_hash_map<uint64_t, Sightings> sightings_;  // by a hash of the case
  std::pmr::monotonic_buffer_resource cases_;
  std::map<ThreadIndex, std::vector<Case*>> unflushed_;
  std::array<Case*, 4> recent_{};  // a ring
  size_t runs_ = 0;

  // The case that is being noted.
  bool noting_ = false;
  Case draft_;
  Sightings* draft_sightings_ = nullptr;
  TracePosition draft_start_{};
  std::vector<Place> before_;
  std::vector<Visit> visits_;
  std::vector<Cell> cells_;
  std::array<uint8_t, 512> cell_guesses_{};  // by a hash of the counter
};

}  // namespace startrail::viewer
