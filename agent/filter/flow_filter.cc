#include "agent/filter/flow_filter.h"

#include <algorithm>
#include <array>

#include "spec/spec.h"

namespace startrail {
namespace {

using State = WindowGate::State;

// Such a note is for an entry in the thread's next chunk.
bool EndsWithClock(const Chunk& chunk) {
  if (chunk.entries.empty()) return false;
  const Entry& last = chunk.entries.back();
  return last.position == chunk.words.size() && last.record.type != nullptr &&
         RecordId{last.record.type->id} == RecordId::kClock;
}

}  // namespace

bool FlowFilter::IsNeeded(const Schema& schema, const Window& window) {
  return !window.IsWholeRun() || FlowRewriter::Reduces(schema) ||
         std::ranges::any_of(schema.types, [](const RecordType& type) { return type.period > 1; });
}

FlowFilter::FlowFilter(const Schema& intake_schema, const Schema& schema, const Window& window,
                       bool stepped)
    : stackless_(!stepped && NeedsOnlyCounters(schema, window)),
      holds_counts_(stackless_ || std::ranges::any_of(schema.types,
                                                      [](const RecordType& type) {
                                                        return IsSiteCounts(RecordId{type.id});
                                                      })),
      entry_decoder_(intake_schema),
      filter_(schema),
      gate_(window, tables_),
      rewriter_(schema, tables_, filter_) {
  if (window.each.empty()) return;
  const bool has_stacks = std::ranges::any_of(
      std::array{"InstructionStart", "MethodEntry", "MethodEntry2", "MethodExit"},
      [&](const char* event) { return schema.Find(event) != nullptr; });
  each_.emplace(window.each, tables_, has_stacks);
  awaits_first_call_ = !window.start;
}

FlowFilter::Output FlowFilter::Process(ThreadId thread, std::span<const uint32_t> words,
                                       const EntryList& entries) {
  // The entries were encoded in this process, so they decode.
  entry_decoder_.Decode(entries.bytes(), words.size()).IgnoreError();
  rewriter_.Start(thread);
  FlowRewriter::Thread& state =
      threads_.try_emplace(thread, FlowRewriter::Thread{FlowDecoder(tables_)}).first->second;
  const Chunk chunk{thread, 0, words, entry_decoder_.entries()};
  chunk.Walk([&](std::span<const uint32_t> run) { ProcessWords(thread, state, run); },
             [&](const Record& record) { ProcessRecord(thread, state, record); });
  if (state.decoder.idle() && state.stackless.idle() && !EndsWithClock(chunk)) {
    threads_.erase(thread);
  }
  return {rewriter_.words(), rewriter_.entries()};
}

void FlowFilter::AddCounters(ThreadId thread, std::span<const CounterGain> gains) {
  rewriter_.Start(thread);
  rewriter_.CountGains(gains);
}

const EntryList& FlowFilter::TakeCounts(ThreadId thread) {
  rewriter_.Start(thread);
  rewriter_.AddCounts();
  return rewriter_.entries();
}

void FlowFilter::ReachTime(uint64_t now) {
  const State before = gate_.state();
  gate_.ReachTime(now);
  if (before == State::kWaiting && gate_.state() == State::kOpen) opening_ = AllStacks();
}

void FlowFilter::ReachEdge(EdgeSet edges) {
  const State before = gate_.state();
  gate_.ReachEdge(edges);
  if (before == State::kWaiting && gate_.state() == State::kOpen) opening_ = AllStacks();
}

void FlowFilter::Forget(const Retired& retired) {
  if (retired.entity == RecordId::kThread) {
    threads_.erase(ThreadId{retired.id});
    paused_threads_.erase(ThreadId{retired.id});
    if (each_) each_->Forget(ThreadId{retired.id});
  }
  for (const Retired::Method& method : retired.methods) tables_.Forget(method.first_token);
  rewriter_.Forget(retired);
}

void FlowFilter::Resume(std::span<const Checkpoint> stacks, WatchedCalls calls) {
  threads_.clear();
  if (each_) each_->Restart();
  for (const Checkpoint& stack : stacks) {
    Restart(stack);
    paused_threads_.insert(stack.thread);
  }
  gate_.Resume(calls);
}

bool FlowFilter::Restart(const Checkpoint& stack) {
  paused_threads_.erase(stack.thread);
  if (each_) return false;
  FlowDecoder& decoder =
      threads_.try_emplace(stack.thread, FlowRewriter::Thread{FlowDecoder(tables_)})
          .first->second.decoder;
  if (decoder.stack() == stack.state.stack || !stack.state.IsIn(tables_)) return false;
  decoder.Restore(stack.state);
  return true;
}

std::vector<Checkpoint> FlowFilter::Checkpoints() const {
  return gate_.state() == State::kOpen ? AllStacks() : std::vector<Checkpoint>();
}

Checkpoint FlowFilter::CheckpointOf(ThreadId thread) const {
  const auto found = threads_.find(thread);
  if (found == threads_.end()) return {thread, {}};
  return {thread, rewriter_.Rewrite(found->second.decoder.state())};
}

void FlowFilter::ProcessWords(ThreadId id, FlowRewriter::Thread& thread,
                              std::span<const uint32_t> words) {
  if (stackless_) return rewriter_.CountWords(words, thread);
  if (paused_threads_.contains(id)) return;
  if (each_) {
    const bool was_inside = each_->IsInside(id);
    words = each_->Filter(id, words);
    if (words.empty()) return;
    if (gate_.state() == State::kOpen && std::exchange(awaits_first_call_, false))
      opening_.emplace();
    if (gate_.state() == State::kOpen && !was_inside) rewriter_.AddClock(thread);
  }
  const bool was_waiting = gate_.state() == State::kWaiting;
  const auto [begin, end] = gate_.Pass(id, words);
  FlowVisitor nobody;
  thread.decoder.Feed(words.first(begin), nobody);
  if (was_waiting && (gate_.state() == State::kOpen || begin < end)) {
    opening_ = AllStacks();
    rewriter_.AddClock(thread);
  }
  rewriter_.AddWords(words.subspan(begin, end - begin), thread);
}

void FlowFilter::ProcessRecord(ThreadId thread_id, FlowRewriter::Thread& thread,
                               const Record& record) {
  const auto id = static_cast<RecordId>(record.type->id);
  if (id == RecordId::kClock) {
    thread.clock = record.values[0].number;
    if (gate_.state() == State::kOpen && (!each_ || each_->IsInside(thread_id)))
      rewriter_.AddClock(thread);
    return;
  }
  if (record.type->kind == RecordKind::kEvent && !IsPartOfHeapDump(id)) {
    // A reader is done with a thread at its end.
    if (id == RecordId::kThreadEnd) rewriter_.AddCounts();
    if ((each_ && !each_->Admits(thread_id, record)) || gate_.state() != State::kOpen) return;
    if (id == RecordId::kObjectAlloc) rewriter_.CountAllocation(record);
    if (filter_.Take(id)) rewriter_.AddRecord(record);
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
  if (each_) each_->Learn(record);
}

std::vector<Checkpoint> FlowFilter::AllStacks() const {
  std::vector<Checkpoint> checkpoints;
  for (const auto& [id, thread] : threads_) {
    Checkpoint checkpoint = CheckpointOf(id);
    if (!checkpoint.state.stack.empty()) checkpoints.push_back(std::move(checkpoint));
  }
  std::ranges::sort(checkpoints, {}, &Checkpoint::thread);
  return checkpoints;
}

}  // namespace startrail
