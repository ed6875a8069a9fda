// A FlowDecoder visitor that counts, and rewrites a chunk without its instructions: calls become
// entry and return words, and allocations become plain records, as far as those are recorded.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "agent/output/flow_counter.h"
#include "proto/entry_codec.h"
#include "proto/flow_decoder.h"
#include "proto/trace.h"

namespace startrail {

class FlowReducer {
 public:
  FlowReducer(const FlowTables& tables, FlowCounter& counter, const RecordEncoder& encoder);

  void AddLayout(const Record& class_layout);
  // The state of a decoder that has been fed the reduced flow instead.
  FlowDecoder::State Reduce(const FlowDecoder::State& state) const;

  void Enter(const Path& path) {
    counter_.Enter(path);
    if (keeps_frames_) words_.push_back(MakeWord(WordKind::kPath, path.first_token + kEntryNode));
  }
  void Run(Token token, uint32_t skip) { counter_.Run(token, skip); }
  void Operand(Token token, ClassId class_id, uint32_t length);
  void Throw(Token /*token*/, bool /*caught*/) {}
  void Exit(const Frame& frame, bool by_exception) {
    counter_.Exit(frame, by_exception);
    if (!keeps_frames_) return;
    words_.push_back(MakeWord(by_exception ? WordKind::kUnwound : WordKind::kPath,
                              tables_[frame.last].first_token + kReturnNode));
  }
  void Fault(uint32_t word) { words_.push_back(word); }  // for the reader to report
  void Keep(const Record& record) {
    entries_.AddRecord(words_.size(), *record.type, record.values);
  }

  std::span<const uint32_t> words() const { return words_; }
  const EntryList& entries() const { return entries_; }
  void Clear();

 private:
  struct Layout {
    uint64_t base_size = 0;
    uint64_t element_size = 0;
    uint64_t alignment = 1;
  };

  bool EntryTakesReceiver(const Path& path) const;

  const FlowTables& tables_;
  FlowCounter& counter_;
  const RecordEncoder& encoder_;
  const bool keeps_frames_;
  const bool keeps_allocations_;
  std::unordered_map<ClassId, Layout> layouts_;
  std::vector<uint32_t> words_;
  EntryList entries_;
};

}  // namespace startrail
