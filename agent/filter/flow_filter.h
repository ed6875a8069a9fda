// Decodes chunks on their way to the trace, for the features that need to know what they mean:
// counted events, periods, the window and checkpoints. Without those, words pass unread.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "agent/buffers/retired.h"
#include "agent/filter/each_gate.h"
#include "agent/filter/event_filter.h"
#include "agent/filter/flow_rewriter.h"
#include "agent/filter/window_gate.h"
#include "proto/records/entry_codec.h"

namespace startrail {

class FlowFilter {
 public:
  struct Output {
    std::span<const uint32_t> words;
    const EntryList& entries;
  };

  static bool IsNeeded(const Schema& schema, const Window& window);

  // Chunks come in `intake_schema`, and leave in `schema`. Both must outlive it. `stepped`: the
  // words are the step engine's.
  FlowFilter(const Schema& intake_schema, const Schema& schema, const Window& window, bool stepped);

  // What to write of the chunk, until the next call.
  Output Process(ThreadId thread, std::span<const uint32_t> words, const EntryList& entries);
  void ReachTime(uint64_t now);
  void ReachEdge(EdgeSet edges);
  void Forget(const Retired& retired);
  // These are as in Recorder and ThreadLog. The last gives whether the thread's stack has changed.
  void Pause() { gate_.Pause(); }
  void Resume(std::span<const Checkpoint> stacks, WatchedCalls calls);
  bool Restart(const Checkpoint& stack);
  const WindowGate& gate() const { return gate_; }

  // Checkpoints are for a reader of what Process returns. If the last call opened the window,
  // these are for that point, and must precede its output.
  std::optional<std::vector<Checkpoint>> TakeOpening() { return std::exchange(opening_, {}); }
  // These are for where the output stands now.
  std::vector<Checkpoint> Checkpoints() const;
  Checkpoint CheckpointOf(ThreadId thread) const;

  // Whether some of what happened is in counters, or waits here, until TakeCounts.
  bool holds_counts() const { return holds_counts_; }
  void AddCounters(ThreadId thread, std::span<const CounterGain> gains);
  std::vector<ThreadId> ThreadsWithCounts() { return rewriter_.counts().Threads(); }
  // Lasts until the next call, of this or of Process.
  const EntryList& TakeCounts(ThreadId thread);

  void AddTotals(std::map<std::string, uint64_t>& totals) const { filter_.AddTotals(totals); }

 private:
  void ProcessWords(ThreadId id, FlowRewriter::Thread& thread, std::span<const uint32_t> words);
  void ProcessRecord(ThreadId thread_id, FlowRewriter::Thread& thread, const Record& record);
  std::vector<Checkpoint> AllStacks() const;

  const bool stackless_;
  const bool holds_counts_;
  EntryDecoder entry_decoder_;
  FlowTables tables_;
  EventFilter filter_;
  std::optional<EachGate> each_;    // comes before the other gate
  bool awaits_first_call_ = false;  // for the window to count as open
  WindowGate gate_;
  FlowRewriter rewriter_;
  std::unordered_map<ThreadId, FlowRewriter::Thread> threads_;  // those that are in some method
  // Those that have not restarted since the flow resumed. A word of theirs is from a probe that was
  // under way when it paused.
  std::unordered_set<ThreadId> paused_threads_;
  std::optional<std::vector<Checkpoint>> opening_;
};

}  // namespace startrail
