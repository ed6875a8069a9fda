#include "agent/filter/flow_stage.h"

#include <algorithm>

namespace startrail {
namespace {

using State = WindowGate::State;

// Only keeps the stack.
struct Skipper {
  void Enter(const Path& /*path*/) {}
  void Run(Token /*token*/, uint32_t /*skip*/) {}
  void Operand(Token /*token*/, ClassId /*class_id*/, uint32_t /*length*/) {}
  void Throw(Token /*token*/, bool /*caught*/) {}
  void Exit(const Frame& /*frame*/, bool /*by_exception*/) {}
  void Fault(uint32_t /*word*/) {}
};

// Such a note is for an entry in the thread's next chunk.
bool EndsWithClock(const Chunk& chunk) {
  if (chunk.entries.empty()) return false;
  const Entry& last = chunk.entries.back();
  return last.position == chunk.words.size() && last.record.type != nullptr &&
         RecordId{last.record.type->id} == RecordId::kClock;
}

}  // namespace

bool FlowStage::IsNeeded(const Schema& schema, const Window& window) {
  return !window.IsWholeRun() || FlowRewriter::Reduces(schema) ||
         std::ranges::any_of(schema.types, [](const RecordType& type) { return type.period > 1; });
}

FlowStage::FlowStage(const Schema& intake_schema, const Schema& schema, const Window& window)
    : entry_decoder_(intake_schema),
      filter_(schema),
      gate_(window, tables_),
      rewriter_(schema, tables_, filter_) {}

FlowStage::Output FlowStage::Process(ThreadId thread, std::span<const uint32_t> words,
                                     const EntryList& entries) {
  // The entries were encoded in this process, so they decode.
  entry_decoder_.Decode(entries.bytes(), words.size()).IgnoreError();
  rewriter_.Clear();
  FlowRewriter::Thread& state =
      threads_.try_emplace(thread, FlowRewriter::Thread{FlowDecoder(tables_)}).first->second;
  const Chunk chunk{thread, 0, words, entry_decoder_.entries()};
  chunk.Walk([&](std::span<const uint32_t> run) { ProcessWords(thread, state, run); },
             [&](const Record& record) { ProcessRecord(state, record); });
  if (state.decoder.stack().empty() && state.decoder.state().awaiting_operands == 0 &&
      !EndsWithClock(chunk)) {
    threads_.erase(thread);
  }
  return {rewriter_.words(), rewriter_.entries()};
}

void FlowStage::ReachTime(uint64_t now) {
  const State before = gate_.state();
  gate_.ReachTime(now);
  if (before == State::kWaiting && gate_.state() == State::kOpen) opening_ = AllStacks();
}

void FlowStage::Forget(const Retired& retired) {
  if (retired.entity == RecordId::kThread) threads_.erase(ThreadId{retired.id});
  for (const Retired::Method& method : retired.methods) tables_.Forget(method.first_token);
  rewriter_.Forget(retired);
}

std::vector<Checkpoint> FlowStage::Checkpoints() const {
  return gate_.state() == State::kOpen ? AllStacks() : std::vector<Checkpoint>();
}

Checkpoint FlowStage::CheckpointOf(ThreadId thread) const {
  const auto found = threads_.find(thread);
  if (found == threads_.end()) return {thread, {}};
  return {thread, rewriter_.Rewrite(found->second.decoder.state())};
}

void FlowStage::ProcessWords(ThreadId id, FlowRewriter::Thread& thread,
                             std::span<const uint32_t> words) {
  const bool was_waiting = gate_.state() == State::kWaiting;
  const auto [begin, end] = gate_.Pass(id, words);
  Skipper skipper;
  for (const uint32_t word : words.first(begin)) thread.decoder.Feed(word, skipper);
  if (was_waiting && (gate_.state() == State::kOpen || begin < end)) {
    opening_ = AllStacks();
    rewriter_.AddClock(thread);
  }
  rewriter_.AddWords(words.subspan(begin, end - begin), thread);
}

void FlowStage::ProcessRecord(FlowRewriter::Thread& thread, const Record& record) {
  const auto id = static_cast<RecordId>(record.type->id);
  if (id == RecordId::kClock) {
    thread.clock = record.values[0].number;
    if (gate_.state() == State::kOpen) rewriter_.AddClock(thread);
    return;
  }
  if (record.type->kind == RecordKind::kEvent && !IsPartOfHeapDump(id)) {
    if (gate_.state() == State::kOpen && filter_.Take(id)) rewriter_.AddRecord(record);
    return;
  }
  rewriter_.AddRecord(record);
  if (id == RecordId::kFlowTable) {
    // A reader meets the same error, and reports it.
    tables_
        .Add(MethodId{record.Get("method_id").number}, record.Get("first_token").number,
             record.Get("nodes").bytes)
        .IgnoreError();
  }
  rewriter_.Learn(record);
  gate_.Learn(record);
}

std::vector<Checkpoint> FlowStage::AllStacks() const {
  std::vector<Checkpoint> checkpoints;
  for (const auto& [id, thread] : threads_) {
    Checkpoint checkpoint = CheckpointOf(id);
    if (!checkpoint.state.stack.empty()) checkpoints.push_back(std::move(checkpoint));
  }
  std::ranges::sort(checkpoints, {}, &Checkpoint::thread);
  return checkpoints;
}

}  // namespace startrail
