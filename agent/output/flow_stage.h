// Decodes the flow on its way to the trace, for the features that need to know what it means:
// counted events and checkpoints. Without those it does not exist, and words pass unread.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "agent/output/flow_reducer.h"
#include "proto/entry_codec.h"
#include "proto/flow_decoder.h"
#include "proto/trace.h"

namespace startrail {

class FlowStage {
 public:
  struct Output {
    std::span<const uint32_t> words;
    const EntryList& entries;
  };

  // Whether an event that the flow implies is counted.
  static bool Counts(const RecordEncoder& encoder);

  FlowStage(const Schema& schema, const RecordEncoder& encoder);

  // What to write of the chunk. It lasts until the next call, or as long as the arguments.
  Output Process(ThreadId thread, std::span<const uint32_t> words, const EntryList& entries);

  // For a reader of what Process has returned.
  Checkpoint CheckpointOf(ThreadId thread) const;
  std::vector<ThreadId> ThreadsInProgress() const;
  // Adds to the totals of the counted events, which are those that `totals` has.
  void AddTotals(std::map<std::string, uint64_t>& totals) const;

 private:
  template <typename Visitor>
  void Decode(const Chunk& chunk, FlowDecoder& decoder, Visitor& visitor);
  void Learn(const Record& record);

  const RecordEncoder& encoder_;
  // If instructions are recorded, every word is needed anyway.
  const bool reduces_;
  EntryDecoder entry_decoder_;
  FlowTables tables_;
  std::unordered_map<ThreadId, FlowDecoder> decoders_;
  FlowCounter counter_;
  FlowReducer reducer_;
};

}  // namespace startrail
