// Describes a trace: its header, sizes and totals, and what is not in it.
#pragma once

#include <cstdint>
#include <map>
#include <ostream>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "tools/analyzer/operation.h"
#include "tools/analyzer/operations/missed_entries.h"

namespace startrail {

class InfoOperation : public Operation {
 public:
  // With `in_full`, lists everything untraced or lost, and the spec.
  InfoOperation(bool in_full, std::ostream& out) : in_full_(in_full), out_(out) {}

  Needs needs() const override { return {.profile = true}; }
  void Start(const TraceView& trace) override { program_ = &trace.program; }
  bool AfterChunk(const Chunk& chunk) override;
  bool TakesRetired() const override { return true; }
  void OnRetire(const TraceView& trace, const RetiredCode& code) override;
  void Finish(const TraceView& trace, const Profile& profile, const Coverage& coverage) override;

 private:
  // Something untraced or lost: whether it is the library's, and its line, which may be empty.
  using Omission = std::pair<bool, std::string>;
  using OmissionsByReason = std::map<std::string, std::vector<Omission>>;

  Omission OmissionOf(const Record& record) const;
  void Add(const TraceView& trace, const Profile& profile);
  void Row(const std::string& label, const std::string& value);
  void WriteHeader(const TraceHeader& header);
  void WriteSizes(const TraceView& trace, const Coverage& coverage);
  void WriteTotals(const TraceView& trace, const Profile& profile);
  void WriteOmissions(const std::string& title, OmissionsByReason& omissions);

  bool in_full_;
  std::ostream& out_;
  const Program* program_ = nullptr;
  uint64_t instructions_ = 0;
  uint64_t entries_ = 0;
  uint64_t objects_ = 0;
  uint64_t chunks_ = 0;
  uint64_t words_ = 0;
  uint64_t last_time_ = 0;
  std::set<ThreadId> threads_;
  std::unordered_map<const RecordType*, uint64_t> records_;
  std::map<std::string, std::string> flags_;
  OmissionsByReason untraced_;
  OmissionsByReason lost_;
  std::unordered_set<MethodId> untraced_methods_;
  MissedEntryFinder missed_entries_;
};

}  // namespace startrail
