// Verifies the invariants of a trace. The reader has verified its checksums.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "tools/analyzer/model/problems.h"
#include "tools/analyzer/operation.h"
#include "tools/analyzer/operations/flow_checker.h"
#include "tools/analyzer/operations/missed_entries.h"

namespace startrail {

// The texts are unescaped.
struct Verdict {
  std::vector<std::string> faults;  // those of the Coverage too
  std::vector<std::string> notes;   // what is odd but allowed
  uint64_t chunks = 0;
  uint64_t words = 0;
  uint64_t entries = 0;
};

class Checker : public Operation {
 public:
  Needs needs() const override {
    return {.profile = true, .flow = true, .flow_calls = kEveryFlowCall | kFlowStretch};
  }
  void Start(const TraceView& trace) override;
  std::unique_ptr<Shard> OpenShard(ThreadId thread, const FlowDecoder& decoder) override;
  bool AfterChunk(const Chunk& chunk) override;
  bool TakesRetired() const override { return true; }
  void OnRetire(const TraceView& trace, const RetiredCode& code) override;
  void Finish(const TraceView& trace, const Profile& profile, const Coverage& coverage) override;

  const Verdict& verdict() const { return verdict_; }

 private:
  class ThreadChecker;

  void CheckReferences(const Record& record);
  void CheckFooter(const TraceFooter& footer);

  const Program* program_ = nullptr;
  std::unique_ptr<FlowRules> rules_;
  MissedEntryFinder entries_;
  Verdict verdict_;
  Problems faults_;
  Problems breaks_;
  Problems explained_breaks_;  // on threads that say they lost something
  bool global_loss_ = false;
  uint64_t open_threads_ = 0;
  uint64_t frames_without_entry_ = 0;
  std::vector<std::string> ended_with_frames_;
};

}  // namespace startrail
