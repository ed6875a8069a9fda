// How often each conditional branch and each switch went each way. Instruction counts cannot tell,
// as a target may be reached from elsewhere too.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/sparse_array.h"
#include "tools/analyzer/operation.h"

namespace startrail {

// The distinct instructions that a branch or switch can lead to, by index; else nothing. A
// branch's next instruction comes first, and so does a switch's default.
std::vector<uint16_t> WaysOf(const Code& code, size_t instruction);

class BranchCounts : public Operation {
 public:
  Needs needs() const override { return {.flow = true}; }
  void Start(const TraceView& trace) override { program_ = &trace.program; }
  std::unique_ptr<Shard> OpenShard(ThreadId thread, const FlowDecoder& decoder) override;
  void Finish(const TraceView& trace, const Profile& profile, const Coverage& coverage) override;

  // By the indexes of two instructions.
  uint64_t Taken(MethodId method, size_t from, size_t to) const;

 private:
  class BranchShard;

  struct TokenFacts {
    uint64_t runs = 0;
    bool ends_with_choice = false;
  };

  void Count(Token token, uint32_t skip);
  void AddSteps(Token token, uint32_t skip, uint64_t count);
  void AddStep(MethodId method, const Instruction& from, const Instruction& to, uint64_t count);

  const Program* program_ = nullptr;
  SparseArray<TokenFacts> tokens_;
  std::vector<Token> whole_paths_;  // those that have runs
  // Each path that ended with a choice, and the next path of its frame.
  absl::flat_hash_map<std::pair<Token, Token>, uint64_t> sequels_;
  std::map<std::tuple<MethodId, size_t, size_t>, uint64_t> taken_;
};

}  // namespace startrail
