// Lets through only the calls of some methods, and the tasks that those hand off. To those behind
// the gate, each such call or task starts on an empty stack.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "agent/filter/watched_tokens.h"
#include "proto/flow_decoder.h"
#include "proto/records/waiting_tasks.h"

namespace startrail {

class EachGate {
 public:
  // Without `has_stacks`, only the watched methods have entries and exits in the flow.
  EachGate(const MethodSet& methods, const FlowTables& tables, bool has_stacks)
      : tables_(tables), has_stacks_(has_stacks), watched_(methods, tables) {}

  void Learn(const Record& record) { watched_.Learn(record); }
  // Every word and every event must pass through these two, in the order of the trace. The result
  // of the first lasts until its next call.
  std::span<const uint32_t> Filter(ThreadId id, std::span<const uint32_t> words);
  bool Admits(ThreadId id, const Record& event);
  bool IsInside(ThreadId id) const { return threads_.contains(id); }

  void Forget(ThreadId id) { threads_.erase(id); }
  // After words that it has not seen.
  void Restart();

 private:
  struct Thread {
    bool idle() const { return tasks == 0 && decoder.idle(); }

    FlowDecoder decoder;  // has seen what was let through
    size_t tasks = 0;     // that have started, and not ended
    bool passes_operands = false;
  };

  bool StartsCall(uint32_t word) const;
  void Take(Thread& thread, uint32_t word);
  bool IsOfKnownFrame(const Thread& thread, uint32_t word) const;

  const FlowTables& tables_;
  const bool has_stacks_;
  WatchedTokens watched_;
  std::unordered_map<ThreadId, Thread> threads_;  // those that are inside
  WaitingTasks<bool> waiting_;                    // those that were handed off inside
  std::vector<uint32_t> words_;
};

}  // namespace startrail
