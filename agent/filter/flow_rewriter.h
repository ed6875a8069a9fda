// Rewrites a chunk to hold what the spec records, and no more. While every instruction is recorded
// the words stay. Otherwise calls become entry and return words, and allocations plain records.
// Samples are always plain records. What is counted by site waits in SiteCounts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "agent/buffers/counter_tables.h"
#include "agent/buffers/retired.h"
#include "agent/filter/code_index.h"
#include "agent/filter/event_filter.h"
#include "agent/filter/site_counts.h"
#include "proto/container/trace.h"
#include "proto/flow/stackless_decoder.h"
#include "proto/flow_decoder.h"
#include "proto/records/entry_codec.h"

namespace startrail {

class FlowRewriter {
 public:
  struct Thread {
    FlowDecoder decoder;
    StacklessDecoder stackless = {};  // in its place, if the spec needs only counters
    bool unwinding = false;           // an exception has just ended a frame
    Token held_sample = 0;            // its last instruction, until the operands come
    uint64_t clock = 0;               // the latest Clock note
  };

  // Whether the trace holds only a total, or samples, of an event that the flow implies.
  static bool Reduces(const Schema& schema);

  FlowRewriter(const Schema& schema, const FlowTables& tables, EventFilter& filter);

  // Takes note of an entity or table.
  void Learn(const Record& record);
  void Forget(const Retired& retired);
  // The state of a decoder that has been fed the rewritten flow instead.
  FlowDecoder::State Rewrite(const FlowDecoder::State& state) const;

  // Begins a new chunk.
  void Start(ThreadId thread);
  void AddWords(std::span<const uint32_t> words, Thread& thread);
  void AddRecord(const Record& record);
  // Adds the thread's Clock note, if an event that the words imply takes its time from it.
  void AddClock(const Thread& thread);
  // Adds what the thread's counts have gained.
  void AddCounts() { counts_.Write(entries_, words_.size()); }

  // These add nothing to the chunk. The first two are for a spec that needs only counters.
  void CountWords(std::span<const uint32_t> words, Thread& thread);
  void CountGains(std::span<const CounterGain> gains);
  void CountAllocation(const Record& record);
  SiteCounts& counts() { return counts_; }

  std::span<const uint32_t> words() const { return words_; }
  const EntryList& entries() const { return entries_; }

 private:
  template <bool kKeepsWords>
  class Visitor;
  struct CountingVisitor;

  struct Layout {
    uint64_t base_size = 0;
    uint64_t element_size = 0;
    uint64_t alignment = 1;
  };

  uint64_t SizeOf(ClassId class_id, uint32_t length);
  void CountObjects(const Path& path, ClassId class_id, uint32_t length, uint64_t count);
  void AddAllocation(size_t position, const Path& path, ClassId class_id, uint32_t length);

  const RecordEncoder encoder_;
  const FlowTables& tables_;
  EventFilter& filter_;
  const bool keeps_words_;
  const bool keeps_frames_;
  std::unordered_map<ClassId, Layout> layouts_;
  CodeIndex code_;
  SiteCounts counts_{encoder_};
  std::vector<uint32_t> words_;
  EntryList entries_;
};

}  // namespace startrail
