// How often each conditional branch and each switch went each way. Instruction counts cannot tell,
// as a target may be reached from elsewhere too.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/sparse_array.h"
#include "proto/flow/flow_walker.h"
#include "tools/analyzer/counting/path_branches.h"
#include "tools/analyzer/operation.h"

namespace startrail {

// The distinct instructions that a branch or switch can lead to, by index; else nothing. A
// branch's next instruction comes first, and so does a switch's default.
std::vector<uint16_t> WaysOf(const Code& code, size_t instruction);

class BranchCounts : public Operation {
 public:
  Needs needs() const override {
    return {.flow = true, .flow_calls = kFlowPath | kFlowThrow | kFlowExit | kFlowStretch};
  }
  void Start(const TraceView& trace) override;
  std::unique_ptr<Shard> OpenShard(ThreadId thread, const FlowDecoder& decoder) override;
  bool TakesRetired() const override { return true; }
  void OnRetire(const TraceView& trace, const RetiredCode& code) override;
  void Finish(const TraceView& trace, const Profile& profile, const Coverage& coverage) override;

  // By the indexes of two instructions. Ask for a retired method in OnRetire.
  uint64_t Taken(MethodId method, size_t from, size_t to) const;

 private:
  class BranchShard;

  struct PathRuns {
    uint64_t runs = 0;
    bool known = false;
    bool ends_with_choice = false;
  };
  struct Segment {
    uint64_t runs = 0;
    std::vector<std::pair<Token, Token>> steps;  // each after the one before it in its frame
    // Of each frame that it resumes, and of each that it leaves, from the bottom up.
    std::vector<Token> firsts;
    std::vector<Token> lasts;
  };

  PathRuns& RunsOf(Token token);
  void Count(Token previous, Token token, uint64_t runs);
  void CountJoin(Token previous, Token token, uint64_t runs);
  void CountSegments();
  // Moves all that is counted by token into `taken_`.
  void Settle();
  // Those within the path; or, if there is a previous one, just the turn from that to this.
  void AddTurns(Token previous, Token token, uint32_t skip, uint64_t runs);

  const Program* program_ = nullptr;
  std::optional<BranchReader> reader_;
  SparseArray<PathRuns> paths_;
  std::vector<Token> known_paths_;
  const RecordType* path_counts_ = nullptr;
  absl::flat_hash_map<std::pair<Token, uint32_t>, uint64_t> counted_;  // by token and skip
  SegmentNotes<Segment> segments_;
  // Each path that ended with a choice, and the next path of its frame.
  absl::flat_hash_map<std::pair<Token, Token>, uint64_t> joins_;
  absl::flat_hash_map<std::tuple<MethodId, size_t, size_t>, uint64_t> taken_;
  absl::flat_hash_set<MethodId> retired_;  // the latest
};

}  // namespace startrail
