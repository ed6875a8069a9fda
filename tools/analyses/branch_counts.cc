#include "tools/analyses/branch_counts.h"

#include <algorithm>

namespace startrail {
namespace {

bool IsChoice(const Instruction& instruction) {
  return instruction.kind() == OpcodeKind::kBranch || instruction.kind() == OpcodeKind::kSwitch;
}

}  // namespace

std::vector<uint16_t> WaysOf(const Code& code, size_t instruction) {
  const Instruction& choice = code.instructions[instruction];
  std::vector<uint16_t> ways;
  if (!IsChoice(choice)) return ways;
  if (choice.FallsThrough()) ways.push_back(instruction + 1);
  for (const uint16_t target : choice.targets) {
    if (std::ranges::find(ways, target) == ways.end()) ways.push_back(target);
  }
  return ways;
}

class BranchCounts::BranchShard : public Shard {
 public:
  BranchShard(BranchCounts& owner, const FlowDecoder& decoder)
      : owner_(owner), stack_(decoder.stack()) {}

  void OnPath(Token token, uint32_t skip) override {
    owner_.Count(token, skip);
    Token& open = Open();
    if (open != 0 && skip == 0) ++owner_.sequels_[{open, token}];
    open = owner_.tokens_[token].ends_with_choice ? token : 0;
  }
  void OnThrow(Token /*token*/, bool /*caught*/) override { Open() = 0; }
  void OnExit(MethodId /*method*/, bool /*by_exception*/) override { Open() = 0; }

  void OnRestart(const FlowDecoder::State* checkpoint) override {
    open_.clear();
    if (checkpoint == nullptr) return;
    for (const Frame& frame : checkpoint->stack) {
      const std::span<const Instruction> run = owner_.program_->RunOf(frame.last);
      open_.push_back(!run.empty() && IsChoice(run.back()) ? frame.last : 0);
    }
  }

 private:
  // The top frame's last path, if that ended with a choice.
  Token& Open() {
    if (open_.size() < stack_.size()) open_.resize(stack_.size());
    return open_[stack_.size() - 1];
  }

  BranchCounts& owner_;
  const std::vector<Frame>& stack_;
  std::vector<Token> open_;
};

std::unique_ptr<Shard> BranchCounts::OpenShard(ThreadId /*thread*/, const FlowDecoder& decoder) {
  return std::make_unique<BranchShard>(*this, decoder);
}

void BranchCounts::Count(Token token, uint32_t skip) {
  tokens_.GrowTo(token + 1);
  TokenFacts& facts = tokens_[token];
  if (facts.runs == 0) {
    std::vector<const Instruction*> path;
    facts.ends_with_choice = program_->Expand(token, path) && IsChoice(*path.back());
  }
  if (skip == 0) {
    if (++facts.runs == 1) whole_paths_.push_back(token);
  } else {
    AddSteps(token, skip, 1);
  }
}

void BranchCounts::Finish(const TraceView& /*trace*/, const Profile& /*profile*/,
                          const Coverage& /*coverage*/) {
  for (const Token token : whole_paths_) AddSteps(token, 0, tokens_[token].runs);
  std::vector<const Instruction*> first;
  std::vector<const Instruction*> second;
  for (const auto& [tokens, count] : sequels_) {
    const MethodId method = program_->tables()[tokens.first].method;
    if (method != program_->tables()[tokens.second].method) continue;
    if (!program_->Expand(tokens.first, first) || !program_->Expand(tokens.second, second))
      continue;
    AddStep(method, *first.back(), *second.front(), count);
  }
}

void BranchCounts::AddSteps(Token token, uint32_t skip, uint64_t count) {
  std::vector<const Instruction*> path;
  if (!program_->Expand(token, path)) return;
  for (size_t i = std::max(skip, 1U); i < path.size(); ++i) {
    AddStep(program_->tables()[token].method, *path[i - 1], *path[i], count);
  }
}

void BranchCounts::AddStep(MethodId method, const Instruction& from, const Instruction& to,
                           uint64_t count) {
  if (!IsChoice(from)) return;
  const Instruction* start = program_->CodeOf(method)->instructions.data();
  taken_[{method, &from - start, &to - start}] += count;
}

uint64_t BranchCounts::Taken(MethodId method, size_t from, size_t to) const {
  const auto found = taken_.find({method, from, to});
  return found == taken_.end() ? 0 : found->second;
}

}  // namespace startrail
