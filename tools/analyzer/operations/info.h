// Describes a trace: its header, sizes and totals, and what is not in it.
#pragma once

#include <cstdint>
#include <map>
#include <ostream>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "tools/analyzer/operation.h"

namespace startrail {

class InfoOperation : public Operation {
 public:
  // With `in_full`, lists everything untraced or lost, and the spec.
  InfoOperation(bool in_full, std::ostream& out) : in_full_(in_full), out_(out) {}

  Needs needs() const override { return {.profile = true}; }
  bool AfterChunk(const Chunk& chunk) override;
  void Finish(const TraceView& trace, const Profile& profile, const Coverage& coverage) override;

 private:
  // Something untraced or lost.
  struct Omission {
    ClassId class_id;
    MethodId method;
    std::string detail;
    uint64_t count;
  };
  using OmissionsByReason = std::map<std::string, std::vector<Omission>>;

  void Row(const std::string& label, const std::string& value);
  void WriteHeader(const TraceHeader& header);
  void WriteSizes(const TraceView& trace, const Coverage& coverage, uint64_t instructions);
  void WriteTotals(const TraceView& trace, const Profile& profile);
  void WriteOmissions(const std::string& title, const OmissionsByReason& omissions,
                      const Program& program);

  bool in_full_;
  std::ostream& out_;
  uint64_t chunks_ = 0;
  uint64_t words_ = 0;
  uint64_t last_time_ = 0;
  std::set<ThreadId> threads_;
  std::unordered_map<const RecordType*, uint64_t> records_;
  std::map<std::string, std::string> flags_;
  OmissionsByReason untraced_;
  OmissionsByReason lost_;
};

}  // namespace startrail
