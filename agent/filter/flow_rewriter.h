// Rewrites a chunk to hold what the spec records, and no more. While every instruction is recorded
// the words stay. Otherwise calls become entry and return words, and allocations plain records.
// Samples are always plain records.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "agent/buffers/retired.h"
#include "agent/filter/code_index.h"
#include "agent/filter/event_filter.h"
#include "proto/container/trace.h"
#include "proto/flow_decoder.h"
#include "proto/records/entry_codec.h"

namespace startrail {

class FlowRewriter {
 public:
  struct Thread {
    FlowDecoder decoder;
    Token held_sample = 0;  // its last instruction, until the operands come
    uint64_t clock = 0;     // the latest Clock note
  };

  // Whether the trace holds only a total, or samples, of an event that the flow implies.
  static bool Reduces(const Schema& schema);

  FlowRewriter(const Schema& schema, const FlowTables& tables, EventFilter& filter);

  // Takes note of an entity or table.
  void Learn(const Record& record);
  void Forget(const Retired& retired);
  // The state of a decoder that has been fed the rewritten flow instead.
  FlowDecoder::State Rewrite(const FlowDecoder::State& state) const;

  void Clear();
  void AddWords(std::span<const uint32_t> words, Thread& thread);
  void AddRecord(const Record& record);
  // Adds the thread's Clock note, if an event that the words imply takes its time from it.
  void AddClock(const Thread& thread);
  std::span<const uint32_t> words() const { return words_; }
  const EntryList& entries() const { return entries_; }

 private:
  template <bool kKeepsWords>
  class Visitor;

  struct Layout {
    uint64_t base_size = 0;
    uint64_t element_size = 0;
    uint64_t alignment = 1;
  };

  void AddAllocation(size_t position, const Path& path, ClassId class_id, uint32_t length);

  const RecordEncoder encoder_;
  const FlowTables& tables_;
  EventFilter& filter_;
  const bool keeps_words_;
  const bool keeps_frames_;
  std::unordered_map<ClassId, Layout> layouts_;
  CodeIndex code_;
  std::vector<uint32_t> words_;
  EntryList entries_;
};

}  // namespace startrail
