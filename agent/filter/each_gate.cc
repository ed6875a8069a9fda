#include "agent/filter/each_gate.h"

#include <algorithm>

#include "proto/records/catalogue.h"

namespace startrail {
namespace {

// An exception that comes out of a call repeats the call's token.
bool EntersFrame(uint32_t word, const Path& path) {
  return path.enters() && (word == TokenOf(word) || !path.calls());
}

struct ExitWriter : FlowVisitor {
  void Exit(const Frame& frame, bool by_exception) {
    words.push_back(ExitWord(tables[frame.last], by_exception));
  }

  const FlowTables& tables;
  std::vector<uint32_t>& words;
};

}  // namespace

std::span<const uint32_t> EachGate::Filter(ThreadId id, std::span<const uint32_t> words) {
  words_.clear();
  auto inside = threads_.find(id);
  for (const uint32_t word : words) {
    if (inside == threads_.end()) {
      if (!StartsCall(word)) continue;
      inside = threads_.try_emplace(id, Thread{FlowDecoder(tables_)}).first;
    }
    Take(inside->second, word);
    if (!inside->second.idle()) continue;
    threads_.erase(inside);
    inside = threads_.end();
  }
  return words_;
}

bool EachGate::StartsCall(uint32_t word) const {
  return watched_.Has(TokenOf(word)) && EntersFrame(word, tables_[TokenOf(word)]);
}

void EachGate::Take(Thread& thread, uint32_t word) {
  FlowVisitor nobody;
  if (!has_stacks_) {
    if (watched_.Has(TokenOf(word)) || thread.decoder.unfinished_path() != 0)
      thread.decoder.Feed(word, nobody);
    return words_.push_back(word);
  }
  if (!IsOperand(word)) thread.passes_operands = IsOfKnownFrame(thread, word);
  if (thread.passes_operands) {
    thread.decoder.Feed(word, nobody);
    return words_.push_back(word);
  }
  // A frame from before the call or the task goes on, so an exception has ended any above it.
  ExitWriter exits{{}, tables_, words_};
  thread.decoder.Unwind(exits);
}

bool EachGate::IsOfKnownFrame(const Thread& thread, uint32_t word) const {
  const Path* const path = tables_.Find(TokenOf(word));
  if (path == nullptr || EntersFrame(word, *path)) return true;
  const std::vector<Frame>& stack = thread.decoder.stack();
  return std::any_of(stack.rbegin(), stack.rend(),
                     [&](const Frame& frame) { return frame.method == path->method; });
}

bool EachGate::Admits(ThreadId id, const Record& event) {
  using enum RecordId;
  const RecordId type{event.type->id};
  if (id == ThreadId::kNone || type == kThreadStart || type == kThreadEnd) return true;
  const bool inside = IsInside(id);
  if (!IsAboutTask(type)) return inside;
  const uint64_t task = event.Get("task").number;
  if (type == kTaskHandOff && inside) waiting_.HandOff(task, true);
  if (type == kTaskDrop) return waiting_.Start(task, /*again=*/false).has_value();
  if (type == kTaskStart && (waiting_.Start(task, event.Get("again").number != 0) || inside)) {
    ++threads_.try_emplace(id, Thread{FlowDecoder(tables_)}).first->second.tasks;
    return true;
  }
  if (type == kTaskEnd && inside) {
    Thread& thread = threads_.at(id);
    if (thread.tasks == 0) return false;
    if (--thread.tasks; thread.idle()) threads_.erase(id);
  }
  return inside;
}

void EachGate::Restart() {
  threads_.clear();
  waiting_ = {};
}

}  // namespace startrail
