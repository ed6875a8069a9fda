#include "tools/analyzer/replay/player.h"

#include <algorithm>
#include <string>
#include <utility>

namespace startrail {
namespace {

// About as many words as the decoder takes in the time that it costs to start the WordCounter.
constexpr size_t kCounterStartCost = 8;

// A summary takes about 1 KB. Most work falls to the conductor's player.
constexpr size_t kConductorSummaries = size_t{1} << 17;
constexpr size_t kWorkerSummaries = size_t{1} << 15;

struct Visitor {
  void Enter(const Path& path) {
    if (tally != nullptr) tally->Enter(path, thread.decoder.stack().size());
    for (Shard* shard : thread.on_enter) shard->OnEnter(path.method);
  }
  void Run(Token token, uint32_t skip) {
    if (tally != nullptr) tally->Run(token, skip);
    for (Shard* shard : thread.on_path) shard->OnPath(token, skip);
  }
  void Operand(Token token, ClassId id, uint32_t length) {
    if (tally != nullptr) tally->Operand(token, id, length);
    for (Shard* shard : thread.on_operand) shard->OnOperand(token, id, length);
  }
  void Throw(Token token, bool caught) {
    if (tally != nullptr) tally->Throw(token, caught);
    for (Shard* shard : thread.on_throw) shard->OnThrow(token, caught);
  }
  void Exit(const Frame& frame, bool by_exception) {
    if (tally != nullptr) tally->Exit();
    for (Shard* shard : thread.on_exit) shard->OnExit(frame.method, by_exception);
  }
  void Fault(uint32_t word) {
    thread.problems.Add((word & kOperandBit) != 0 ? "an operand follows no token that takes one"
                                                  : "a token is in no flow table",
                        [&] {
                          return std::to_string(word & kMaxToken) + " on thread " +
                                 program.Thread(thread.history.id).name;
                        });
  }

  ThreadReplay& thread;
  Tally* tally;
  const Program& program;
};

}  // namespace

ThreadReplay::ThreadReplay(ThreadId id, const FlowTables& tables, const Dispatch& dispatch)
    : decoder(tables), history{id} {
  for (size_t i = 0; i < dispatch.operations.size(); ++i) {
    Shard* const shard = shards.emplace_back(dispatch.operations[i]->OpenShard(id, decoder)).get();
    if (shard == nullptr) continue;
    const Needs& needs = dispatch.needs[i];
    ordered |= !needs.parallel;
    if (!needs.flow) continue;
    flow_shards.push_back(shard);
    for (const auto& [call, list] : {std::pair(kFlowEnter, &on_enter),
                                     {kFlowExit, &on_exit},
                                     {kFlowPath, &on_path},
                                     {kFlowOperand, &on_operand},
                                     {kFlowThrow, &on_throw}}) {
      if ((needs.flow_calls & call) != 0) list->push_back(shard);
    }
  }
}

void ThreadReplay::Restart(const FlowDecoder::State* state) {
  for (Shard* shard : flow_shards) shard->OnRestart(state);
  decoder.Restore(state == nullptr ? FlowDecoder::State() : *state);
  if (state != nullptr) return;
  history.open_branch = 0;
  history.unwinding = false;
}

void ThreadReplay::Close() {
  for (const std::unique_ptr<Shard>& shard : shards) {
    if (shard != nullptr) shard->Close();
  }
}

Player::Player(const TraceView& trace, const Dispatch& dispatch, Conductor* conductor)
    : program_(trace.program), dispatch_(dispatch), conductor_(conductor) {
  if (!dispatch.profile) return;
  tally_.emplace(trace.header.schema, program_,
                 dispatch.spaces != nullptr ? *dispatch.spaces : SpaceRule());
  counter_.emplace(program_.tables(), *tally_,
                   conductor != nullptr ? kConductorSummaries : kWorkerSummaries);
}

void Player::Play(ThreadReplay& thread, const Chunk& chunk) {
  if (counter_) counter_->StartChunk(chunk);
  chunk.Walk([&](std::span<const uint32_t> words) { PlayWords(thread, words); },
             [&](const Record& record) { PlayRecord(thread, record); });
}

void Player::Release() {
  if (tally_) tally_->Release();
}

void Player::Take(Profile& profile, Flaws& flaws) {
  if (!tally_) return;
  counter_->Flush();
  tally_->Take(profile, flaws);
}

void Player::PlayWords(ThreadReplay& thread, std::span<const uint32_t> words) {
  if (tally_) tally_->Follow(thread.history);
  if (thread.flow_shards.empty()) return tally_ ? CountWords(thread, words) : void();
  Visitor visitor{thread, tally_ ? &*tally_ : nullptr, program_};
  const Trigger* const trigger = dispatch_.trigger;
  for (const uint32_t word : words) {
    thread.decoder.Feed(word, visitor);
    if (trigger != nullptr && trigger->due() && thread.decoder.state().awaiting_operands == 0) {
      conductor_->OnTrigger();
    }
  }
}

// The decoder takes a stretch after each stop of the counter, so that a flow full of unusual words
// costs little more than decoding it all.
void Player::CountWords(ThreadReplay& thread, std::span<const uint32_t> words) {
  Visitor visitor{thread, &*tally_, program_};
  FlowDecoder& decoder = thread.decoder;
  while (!words.empty()) {
    const size_t stretch = kCounterStartCost + decoder.stack().size() / 2;
    if (words.size() > stretch) words = words.subspan(counter_->Count(decoder, words));
    const size_t decoded = std::min(stretch, words.size());
    for (const uint32_t word : words.first(decoded)) decoder.Feed(word, visitor);
    words = words.subspan(decoded);
  }
}

void Player::PlayRecord(ThreadReplay& thread, const Record& record) {
  const Dispatch::RecordLists& lists = dispatch_.For(record);
  if (lists.ordered) conductor_->OnRecord(thread, record);
  if (tally_ && record.type->kind == RecordKind::kEvent) {
    const std::vector<Frame>& stack = thread.decoder.stack();
    tally_->Count(record, stack.empty() ? MethodId::kNone : stack.back().method);
  }
  for (const size_t operation : lists.shards) {
    if (thread.shards[operation] != nullptr) thread.shards[operation]->OnRecord(record);
  }
  if (dispatch_.trigger != nullptr && dispatch_.trigger->due()) conductor_->OnTrigger();
}

}  // namespace startrail
