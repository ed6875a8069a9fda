#include "tools/analyzer/replay/chunk_replayer.h"

#include <string>
#include <utility>

#include "absl/strings/str_cat.h"

namespace startrail {
namespace {

// Passes the decoder's events on to shards.
struct ShardCalls : FlowVisitor {
  template <typename... Parameters>
  void Call(uint8_t kind, void (Shard::*call)(Parameters...), Parameters... arguments) {
    for (const auto [shard, calls] : listeners) {
      if ((calls & kind) != 0) (shard->*call)(arguments...);
    }
  }

  void Inherit(const Frame& frame) { Call(UINT8_MAX, &Shard::OnInherit, frame.method, false); }
  void Enter(const Path& path) { Call(kFlowEnter, &Shard::OnEnter, path.method); }
  void Run(Token token, uint32_t skip) {
    // An implied path has no word, so the end of an interval cannot wait for the next.
    if (std::exchange(returned, false) && trigger != nullptr && trigger->due())
      ordered->OnTrigger();
    Call(kFlowPath, &Shard::OnPath, token, skip);
  }
  void Operand(Token token, ClassId id, uint32_t length) {
    Call(kFlowOperand, &Shard::OnOperand, token, id, length);
  }
  void CallReceiver(Token token, ClassId id) {
    Call(kFlowOperand, &Shard::OnCallReceiver, token, id);
  }
  void EntryReceiver(Token token, ClassId id) {
    Call(kFlowOperand, &Shard::OnEntryReceiver, token, id);
  }
  void Allocation(Token token, ClassId id, uint32_t length) {
    Call(kFlowOperand, &Shard::OnAllocation, token, id, length);
  }
  void Outcome(Token token, bool taken) { Call(kFlowOperand, &Shard::OnOutcome, token, taken); }
  void SwitchKey(Token token, int32_t key) { Call(kFlowOperand, &Shard::OnSwitchKey, token, key); }
  void Throw(Token token, bool caught) { Call(kFlowThrow, &Shard::OnThrow, token, caught); }
  void Exit(const Frame& frame, bool by_exception) {
    Call(kFlowExit, &Shard::OnExit, frame.method, by_exception);
    returned = !by_exception;
  }
  void Fault(uint32_t word) {
    const std::pair<const char*, uint32_t> fault = DescribeFault(word);
    thread.problems.Add(fault.first, [&] {
      return std::to_string(fault.second) + " on thread " + program.Thread(thread.id).name;
    });
  }

  ThreadReplay& thread;
  std::span<const ThreadReplay::Listener> listeners;
  const Program& program;
  const Trigger* trigger;  // null unless it counts the flow
  OrderedListener* ordered;
  bool returned = false;  // within this word
};

}  // namespace

ChunkReplayer::ChunkReplayer(const TraceView& trace, const Dispatch& dispatch,
                             OrderedListener* listener)
    : program_(trace.program),
      dispatch_(dispatch),
      listener_(listener),
      walker_(program_.tables(), dispatch.options.cached_segments) {
  const RunPart& part = dispatch.options.part;
  CallGate::MethodTest under = MethodsMatching(part.under, program_);
  if (part.call) {
    gate_.emplace(program_.tables(), MethodsMatching({part.call->methods}, program_),
                  part.call->number, std::move(under));
  } else if (under) {
    gate_.emplace(program_.tables(), std::move(under));
  }
}

// Outside one chosen call, no flow is needed but that which leads to it.
bool ChunkReplayer::NeedsFlowOf(ThreadReplay& thread) {
  const std::optional<ChosenCall>& call = dispatch_.options.part.call;
  if (!call) return !thread.listeners.empty() || gate_;
  const uint64_t chunk = chunks_++;
  if (gate_ && gate_->has_had_its_call())
    return thread.gate.next_below() != CallGate::kClosed || thread.gate.owes_operands;
  if (!call->start || chunk != call->start->chunk) return !call->start;
  if (program_.Knows(call->start->state)) thread.decoder.Restore(call->start->state);
  return true;
}

absl::Status ChunkReplayer::CheckCall() const {
  const std::optional<ChosenCall>& call = dispatch_.options.part.call;
  if (!call || !gate_ || gate_->has_had_its_call()) return absl::OkStatus();
  return absl::NotFoundError(
      absl::StrCat("--at: the trace has ", gate_->calls(), " calls of ", call->methods));
}

void ChunkReplayer::Replay(ThreadReplay& thread, const Chunk& chunk) {
  const bool decodes = NeedsFlowOf(thread);
  if (decodes) walker_.Start(chunk.words);
  size_t done = 0;
  for (const Entry& entry : chunk.entries) {
    if (decodes && entry.position > done) ReplayWords(thread, entry.position - done);
    done = entry.position;
    if (entry.record.type != nullptr) {
      ReplayRecord(thread, entry.record);
    } else if (decodes) {
      thread.AnnounceFrames(/*idle=*/false);
      Feed(thread, {&entry.word, 1}, thread.listeners);
    }
  }
  if (decodes && done < chunk.words.size()) ReplayWords(thread, chunk.words.size() - done);
}

void ChunkReplayer::ReplayWords(ThreadReplay& thread, size_t count) {
  if (!thread.chosen) return walker_.Skip(count, thread.decoder);
  if (thread.unannounced != 0) thread.AnnounceFrames(/*idle=*/false);
  // Most commands have one listener, and for them the general way costs a tenth of their time.
  const Listeners& listeners = thread.listeners;
  if (!gate_ && thread.takes_stretches && listeners.size() == 1 &&
      (listeners[0].calls & kFlowStretch) != 0) {
    for (Shard& only = *listeners[0].shard; count > 0;) {
      const Stretch& stretch = walker_.Next(count, thread.decoder);
      const bool taken = stretch.usual && only.TakeStretch(stretch);
      taken ? thread.decoder.Apply(stretch.effect) : Feed(thread, stretch.words, listeners);
      if (taken && stretch.cached()) only.TakeSegments(walker_, count, thread.decoder);
    }
  }
  while (count > 0) {
    if (thread.takes_stretches || !thread.gate.open()) {
      ReplayStretch(thread, walker_.Next(count, thread.decoder));
    } else {
      Feed(thread, walker_.NextWords(count), thread.listeners);
    }
  }
}

inline void ChunkReplayer::ReplayStretch(ThreadReplay& thread, const Stretch& stretch) {
  if (!stretch.usual || (gate_ && gate_->MayMoveIn(stretch, thread.gate))) {
    return Feed(thread, stretch.words, thread.listeners);
  }
  declined_.clear();
  for (const ThreadReplay::Listener& listener : thread.listeners) {
    if (!thread.gate.open() || (listener.calls & kUsualFlowCalls) == 0) continue;
    if ((listener.calls & kFlowStretch) == 0 || !listener.shard->TakeStretch(stretch)) {
      declined_.push_back(listener);
    }
  }
  declined_.empty() ? thread.decoder.Apply(stretch.effect) : Feed(thread, stretch.words, declined_);
}

void ChunkReplayer::Feed(ThreadReplay& thread, std::span<const uint32_t> words,
                         const Listeners& listeners) {
  ShardCalls calls{{},
                   thread,
                   listeners,
                   program_,
                   dispatch_.trigger_hears_flow ? dispatch_.trigger : nullptr,
                   listener_};
  if (!thread.chosen) calls.listeners = {};
  // A trigger that counts the flow may end an interval after any word.
  const size_t step = dispatch_.trigger_hears_flow ? 1 : words.size();
  for (; !words.empty(); words = words.subspan(step)) {
    calls.returned = false;
    gate_ ? gate_->Feed(words.first(step), thread.decoder, thread.gate, calls)
          : thread.decoder.Feed(words.first(step), calls);
    if (dispatch_.trigger_hears_flow && dispatch_.trigger->due() &&
        thread.decoder.unfinished_path() == 0) {
      listener_->OnTrigger();
    }
  }
}

void ChunkReplayer::ReplayRecord(ThreadReplay& thread, const Record& record) {
  const Dispatch::RecordLists& lists = dispatch_.For(record);
  const bool in_part =
      thread.InPart() || thread.id == ThreadId::kNone || record.type->kind != RecordKind::kEvent;
  // The object graph is of no use in pieces, so those who observe it choose from it themselves.
  if (lists.ordered)
    listener_->OnRecord(thread, record, in_part || record.type->name == "ObjectGraph");
  if (!in_part) return;
  if (lists.needs_frames && thread.unannounced != 0) thread.AnnounceFrames(/*idle=*/false);
  for (const size_t operation : lists.shards) {
    if (thread.shards[operation] != nullptr) thread.shards[operation]->OnRecord(record);
  }
  if (dispatch_.trigger != nullptr && dispatch_.trigger->due()) listener_->OnTrigger();
}

}  // namespace startrail
