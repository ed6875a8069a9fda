#include "tools/analyzer/replay/thread_replay.h"

#include <algorithm>
#include <utility>

namespace startrail {
namespace {

// The frames that the shards are to know of.
std::span<const Frame> FramesInPart(const std::vector<Frame>& stack, bool chosen,
                                    CallGate::State gate) {
  return chosen && gate.open() ? std::span(stack).subspan(gate.below) : std::span<const Frame>();
}

}  // namespace

ThreadReplay::ThreadReplay(ThreadId id, const FlowTables& tables, const Dispatch& dispatch)
    : id(id), decoder(tables) {
  for (size_t i = 0; i < dispatch.operations.size(); ++i) {
    Shard* const shard = shards.emplace_back(dispatch.operations[i]->OpenShard(id, decoder)).get();
    if (shard == nullptr) continue;
    const Needs& needs = dispatch.needs[i];
    ordered |= !needs.parallel;
    if (needs.flow) listeners.push_back({shard, needs.flow_calls});
  }
  takes_stretches =
      !dispatch.trigger_hears_flow &&
      (listeners.empty() || std::ranges::any_of(listeners, [](Listener listener) {
         return (listener.calls & kFlowStretch) != 0 || (listener.calls & kUsualFlowCalls) == 0;
       }));
}

// The calls that a checkpoint confirms go on, so the parts of a split trace read as one.
void ThreadReplay::Restart(const FlowDecoder::State* state, CallGate::State new_gate) {
  FlowDecoder::State next = state == nullptr ? FlowDecoder::State() : *state;
  const std::span<const Frame> before = FramesInPart(decoder.stack(), chosen, gate);
  const std::span<const Frame> after = FramesInPart(next.stack, chosen, new_gate);
  const size_t same = ConfirmedFrames(before, after);
  const size_t known = std::min(same, before.size() - unannounced);
  if (same < before.size()) {
    AnnounceFrames(/*idle=*/true);
    for (const Listener& listener : listeners) listener.shard->OnAbandon(known);
  }
  for (const Listener& listener : listeners) listener.shard->OnRestart(state);
  unannounced = after.size() - known;
  gate = new_gate;
  decoder.Restore(std::move(next));
}

void ThreadReplay::Choose(CallGate::State new_gate) {
  chosen = true;
  gate = new_gate;
  unannounced = FramesInPart(decoder.stack(), chosen, gate).size();
}

void ThreadReplay::AnnounceFrames(bool idle) {
  for (const Frame& frame : std::span(decoder.stack()).last(std::exchange(unannounced, 0))) {
    for (const Listener& listener : listeners) listener.shard->OnInherit(frame.method, idle);
  }
}

void ThreadReplay::Close() {
  AnnounceFrames(/*idle=*/true);
  for (const std::unique_ptr<Shard>& shard : shards) {
    if (shard != nullptr) shard->Close();
  }
}

}  // namespace startrail
