#include "tools/analyses/branch_counts.h"

#include <algorithm>

#include "proto/flow/path_counts.h"

namespace startrail {

std::vector<uint16_t> WaysOf(const Code& code, size_t instruction) {
  const Instruction& choice = code.instructions[instruction];
  std::vector<uint16_t> ways;
  if (!choice.Chooses()) return ways;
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

  void OnRecord(const Record& record) override {
    if (record.type != owner_.path_counts_) return;
    // The profile reports a list that makes no sense.
    DecodePathCounts(record.Get("paths").bytes, owner_.program_->tables(),
                     [&](const PathCount& runs) {
                       owner_.counted_[{runs.token, runs.skip}] += runs.count;
                     });
  }
  void OnPath(Token token, uint32_t skip) override {
    const Token previous = std::exchange(Top(), token);
    if (skip == 0) return owner_.Count(previous, token, 1);
    owner_.AddTurns(previous, token, skip, 1);
    owner_.AddTurns(0, token, skip, 1);
  }
  void OnThrow(Token /*token*/, bool /*caught*/) override { Top() = 0; }
  void OnExit(MethodId /*method*/, bool /*by_exception*/) override { Top() = 0; }
  void OnRestart(const FlowDecoder::State* checkpoint) override {
    latest_.clear();
    if (checkpoint == nullptr) return;
    for (const Frame& frame : checkpoint->stack) latest_.push_back(frame.last);
  }

  bool TakeStretch(const Stretch& stretch) override {
    if (!stretch.cached()) return false;
    Segment& segment = owner_.segments_.Of(stretch, [&] { owner_.CountSegments(); });
    if (segment.runs++ == 0) Summarize(stretch, segment);
    latest_.resize(stretch.depth);
    const size_t below = stretch.depth - segment.firsts.size();
    for (size_t i = 0; i < segment.firsts.size(); ++i) {
      if (segment.firsts[i] != 0) owner_.CountJoin(latest_[below + i], segment.firsts[i], 1);
    }
    latest_.resize(below + segment.lasts.size());
    for (size_t i = 0; i < segment.lasts.size(); ++i) {
      if (segment.lasts[i] != kAsBefore) latest_[below + i] = segment.lasts[i];
    }
    return true;
  }

 private:
  static constexpr Token kAsBefore = UINT32_MAX;

  static void Summarize(const Stretch& stretch, Segment& segment) {
    std::vector<Token>& frames = segment.lasts;
    frames.assign(stretch.effect.resumed.size(), kAsBefore);
    segment.firsts.resize(frames.size());
    for (const Step& step : stretch.steps()) {
      if (step.enters != 0) frames.push_back(0);
      if (step.instructions != 0) {
        const Token previous = std::exchange(frames.back(), step.token);
        if (previous == kAsBefore) segment.firsts[frames.size() - 1] = step.token;
        segment.steps.emplace_back(previous == kAsBefore ? 0 : previous, step.token);
      }
      if (step.returns != 0) frames.pop_back();
    }
  }

  Token& Top() {
    latest_.resize(stack_.size());
    return latest_.back();
  }

  BranchCounts& owner_;
  const std::vector<Frame>& stack_;
  std::vector<Token> latest_;  // each frame's latest path that had instructions, or 0
};

void BranchCounts::Start(const TraceView& trace) {
  program_ = &trace.program;
  path_counts_ = trace.header.schema.Find("PathCounts");
  reader_.emplace(trace.program);
}

std::unique_ptr<Shard> BranchCounts::OpenShard(ThreadId /*thread*/, const FlowDecoder& decoder) {
  return std::make_unique<BranchShard>(*this, decoder);
}

BranchCounts::PathRuns& BranchCounts::RunsOf(Token token) {
  paths_.GrowTo(token + 1);
  PathRuns& path = paths_[token];
  if (std::exchange(path.known, true)) return path;
  path.ends_with_choice = token != 0 && reader_->Read(token, 0).last_choice >= 0;
  known_paths_.push_back(token);
  return path;
}

void BranchCounts::Count(Token previous, Token token, uint64_t runs) {
  RunsOf(token).runs += runs;
  CountJoin(previous, token, runs);
}

void BranchCounts::CountJoin(Token previous, Token token, uint64_t runs) {
  if (RunsOf(previous).ends_with_choice) joins_[{previous, token}] += runs;
}

void BranchCounts::CountSegments() {
  for (const Segment& segment : segments_.all()) {
    for (const auto& [previous, token] : segment.steps) Count(previous, token, segment.runs);
  }
}

void BranchCounts::OnRetire(const TraceView& /*trace*/, const RetiredCode& code) {
  absl::erase_if(taken_, [&](auto& entry) { return retired_.contains(std::get<0>(entry.first)); });
  retired_ = code.methods;
  Settle();
}

void BranchCounts::Finish(const TraceView& /*trace*/, const Profile& /*profile*/,
                          const Coverage& /*coverage*/) {
  Settle();
}

void BranchCounts::Settle() {
  CountSegments();
  for (const Token token : known_paths_) {
    if (paths_[token].runs != 0) AddTurns(0, token, 0, paths_[token].runs);
  }
  for (const auto& [join, runs] : joins_) AddTurns(join.first, join.second, 0, runs);
  for (const auto& [path, runs] : counted_) {
    const auto [token, skip] = path;
    AddTurns(0, token, skip, runs);
    const int choice = reader_->Read(token, skip).last_choice;
    const int way = choice < 0 ? -1 : reader_->WayWithoutNode(token, choice);
    if (way >= 0) taken_[{program_->tables()[token].method, choice, way}] += runs;
  }
  segments_ = {};
  paths_ = {};
  known_paths_.clear();
  joins_.clear();
  counted_.clear();
  reader_->ForgetTokens();
}

void BranchCounts::AddTurns(Token previous, Token token, uint32_t skip, uint64_t runs) {
  const MethodId method = program_->tables()[token].method;
  const PathBranches path = reader_->Read(token, skip);
  if (previous == 0) {
    for (const auto& [from, to] : path.turns) taken_[{method, from, to}] += runs;
  } else if (const int from = reader_->Read(previous, 0).last_choice;
             from >= 0 && path.first_instruction >= 0) {
    taken_[{method, from, path.first_instruction}] += runs;
  }
}

uint64_t BranchCounts::Taken(MethodId method, size_t from, size_t to) const {
  const auto found = taken_.find(std::tuple(method, from, to));
  return found == taken_.end() ? 0 : found->second;
}

}  // namespace startrail
