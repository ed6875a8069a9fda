// Puts the graph words of all logs in one order, by the clock that their threads share.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "tools/graph/stored_graph.h"

namespace startrail {

// Some words of one thread, and how far they may be played.
struct GraphTurn {
  ThreadId thread = ThreadId::kNone;
  const GraphWord* next = nullptr;
  const GraphWord* end = nullptr;
  uint64_t time = 0;        // of the next event
  uint64_t latest = 0;      // for WholeTime
  uint64_t tick_limit = 0;  // no event may tick at this time or later
};

class LogMerger {
 public:
  // It plays until the end, until a tick at the limit, or until a clock word has moved the turn's
  // time past `now`. It moves `now` on with each tick.
  using Play = absl::FunctionRef<void(GraphTurn& turn, uint64_t& now)>;

  explicit LogMerger(StoredGraph& graph) : graph_(graph) {}

  void AddBlock(GraphItem block);
  void EndLog(uint64_t log);
  // Plays what is sure to come next, given that all logs have been collected up to that time.
  // False if some of that waits for a tick that has not come.
  bool PlayUpTo(uint64_t time, Play play);
  // The same, but it waits for no tick.
  void SkipTo(uint64_t time, Play play) { PlayQueue(time, /*skips_missing=*/true, play); }
  void PlayAll(Play play);

  // Ticks that no log has: a thread was stopped, or its stack ran out, in the middle of a probe.
  uint64_t missing_ticks() const { return missing_ticks_; }

 private:
  struct Log {
    uint64_t number = 0;
    std::deque<GraphItem> blocks;
    std::vector<GraphWord> words;
    GraphTurn turn;
    bool waits = false;  // it is in the queue
    bool ended = false;
  };
  // Twice the time, and one more for a tick, as that comes after all else at its time.
  using Queued = std::pair<uint64_t, Log*>;

  // Moves on to the log's next event, and queues it. A log without one is left out.
  void Queue(Log& log);
  // Gives whether it stopped for a tick that has not come.
  bool PlayQueue(uint64_t limit, bool skips_missing, Play play);

  StoredGraph& graph_;
  absl::flat_hash_map<uint64_t, std::unique_ptr<Log>> logs_;
  std::vector<Queued> queue_;  // a heap, with the earliest on top
  uint64_t now_ = 0;
  int rounds_waited_ = 0;
  uint64_t missing_ticks_ = 0;
};

}  // namespace startrail
