// Finds the word in the flow at which the Nth call of some methods starts, or ends.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>

#include "agent/filter/watched_tokens.h"
#include "proto/flow_decoder.h"
#include "spec/window.h"

namespace startrail {

class CallWatch {
 public:
  // The edge is a call or a return.
  CallWatch(WindowEdge edge, const FlowTables& tables) : edge_(std::move(edge)), tables_(tables) {}

  // Takes note of an entity, or of a table that `tables` already has.
  void Learn(const Record& record) { watched_.Learn(record); }

  // Must see every word of every thread until it has found the edge. Returns how many of these
  // words come before it: a call starts before its first word, and ends after its last.
  std::optional<size_t> Find(ThreadId thread, std::span<const uint32_t> words);
  // After words that it has not seen, which did not have the edge's call.
  void Restart(uint64_t calls_so_far) {
    calls_ = calls_so_far;
    decoders_.clear();
  }

 private:
  struct Visitor;

  const WindowEdge edge_;
  const FlowTables& tables_;
  WatchedTokens watched_{edge_.methods, tables_};
  // These see only the words of the methods, since the rest of the flow may have no frames.
  std::unordered_map<ThreadId, FlowDecoder> decoders_;
  uint64_t calls_ = 0;
  ThreadId caller_ = ThreadId::kNone;  // of the Nth call, and how deep its frame is
  size_t depth_ = 0;
};

}  // namespace startrail
