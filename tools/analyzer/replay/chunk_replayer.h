// Gives a chunk's flow and records to its thread's shards. Each core that replays has one, and a
// traced thread can pass from one to another between chunks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "proto/flow/call_gate.h"
#include "proto/flow/flow_walker.h"
#include "tools/analyzer/replay/dispatch.h"
#include "tools/analyzer/replay/thread_replay.h"

namespace startrail {

// Hears from the one replayer that keeps to the order of the trace.
class OrderedListener {
 public:
  virtual ~OrderedListener() = default;

  // Comes before the shards get the record, and also if it is outside the chosen part of the run.
  virtual void OnRecord(ThreadReplay& thread, const Record& record, bool in_part) = 0;
  virtual void OnTrigger() = 0;
};

class ChunkReplayer {
 public:
  // Without a listener, it must get no chunk with an `ordered` record.
  ChunkReplayer(const TraceView& trace, const Dispatch& dispatch, OrderedListener* listener);

  void Replay(ThreadReplay& thread, const Chunk& chunk);
  // For a thread that goes on from this stack.
  CallGate::State GateAt(const std::vector<Frame>& stack) {
    return gate_ ? gate_->StateAt(stack) : CallGate::State{0};
  }
  void ForgetSegments() { walker_.ForgetSegments(); }
  // At the end: fails if the chosen call has not come.
  absl::Status CheckCall() const;

 private:
  using Listeners = std::vector<ThreadReplay::Listener>;

  bool NeedsFlowOf(ThreadReplay& thread);
  void ReplayWords(ThreadReplay& thread, size_t count);
  void ReplayStretch(ThreadReplay& thread, const Stretch& stretch);
  void Feed(ThreadReplay& thread, std::span<const uint32_t> words, const Listeners& listeners);
  void ReplayRecord(ThreadReplay& thread, const Record& record);

  const Program& program_;
  const Dispatch& dispatch_;
  OrderedListener* listener_;
  FlowWalker walker_;
  std::optional<CallGate> gate_;
  uint64_t chunks_ = 0;
  Listeners declined_;  // those that want the events of the latest stretch
};

}  // namespace startrail
