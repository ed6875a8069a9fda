#include "tools/analyses/call_sites.h"

#include <algorithm>
#include <span>

namespace startrail {

class CallSites::SiteShard final : public Shard {
 public:
  SiteShard(CallSites& sites, const FlowDecoder& decoder)
      : sites_(sites), tables_(sites.trace_->program.tables()), stack_(decoder.stack()) {}

  void OnEnter(MethodId method) override { Make({method, stack_.back().last}); }
  void OnInherit(MethodId method, bool /*idle*/) override {
    const auto own = std::span(stack_).subspan(std::min(frames_.size() - 1, stack_.size()));
    const auto frame = std::ranges::find(own, method, &Frame::method);
    Make({method, frame == own.end() ? 0 : frame->last});
  }
  void OnExit(MethodId /*method*/, bool /*by_exception*/) override { Return(); }
  void OnAbandon(size_t frames_left) override {
    while (frames_.size() > frames_left + 1) Return();
  }
  void Close() override { OnAbandon(0); }
  void OnPath(Token token, uint32_t skip) override {
    Make({.position = token, .costs = {.bytecodes = tables_[token].instructions - skip}});
  }
  void OnAllocation(Token token, ClassId class_id, uint32_t length) override {
    spent_ += CostsOf(token, class_id, length);
  }
  void OnRecord(const Record& record) override {
    spent_ += {.objects = 1, .bytes = sites_.allocations_->Read(record, MethodId::kNone).size};
  }

  bool TakeStretch(const Stretch& stretch) override {
    if (!stretch.cached()) {
      for (const Step& step : stretch.steps()) Make(MoveOf(step));
      return true;
    }
    SegmentCalls& segment = sites_.segments_.Of(stretch, [&] { sites_.AddInnerCalls(); });
    if (segment.moves.empty()) segment = SumUp(stretch.steps());
    ++segment.runs;
    for (const Move& move : segment.moves) Make(move);
    return true;
  }

 private:
  struct OpenCall {
    MethodId method = MethodId::kNone;
    Token position = 0;
    Costs spent_before = {};
  };

  Costs CostsOf(Token token, ClassId class_id, uint32_t length) const {
    AllocationReader& allocations = *sites_.allocations_;
    if (!allocations.flow_counts()) return {};
    return {.objects = 1, .bytes = allocations.Read(tables_[token], class_id, length).size};
  }

  Move MoveOf(const Step& step) const {
    Move move{
        step.enters != 0 ? MethodId{step.method} : MethodId::kNone, step.token,
        step.allocates != 0 ? CostsOf(step.token, ClassId{step.operand}, step.length) : Costs(),
        step.returns != 0};
    move.costs.bytecodes = step.instructions;
    return move;
  }

  void Make(const Move& move) {
    if (move.entered != MethodId::kNone) frames_.push_back({move.entered, 0, spent_});
    frames_.back().position = move.position;
    spent_ += move.costs;
    if (move.returns) Return();
  }

  void Return() {
    if (frames_.size() == 1) return;
    const OpenCall& callee = frames_.back();
    if (const Token site = frames_.end()[-2].position; site != 0 && frames_.size() > 2) {
      Costs& edge = sites_.edges_[{site, callee.method}];
      edge += spent_ - callee.spent_before;
      ++edge.calls;
    }
    frames_.pop_back();
  }

  SegmentCalls SumUp(std::span<const Step> steps) const {
    SegmentCalls segment;
    std::vector<Move>& moves = segment.moves;
    for (const Step& step : steps) {
      const Move move = MoveOf(step);
      if (moves.empty() || moves.back().returns || move.entered != MethodId::kNone) {
        moves.push_back(move);
      } else {
        moves.back() = {moves.back().entered, move.position, moves.back().costs += move.costs,
                        move.returns};
      }
      // A whole call can go if the segment tells where its caller stands.
      Move& call = moves.back();
      if (!call.returns || call.entered == MethodId::kNone || moves.size() < 2) continue;
      Move& caller = moves.end()[-2];
      if (caller.returns) continue;
      caller.costs += call.costs;
      call.costs.calls = 1;
      const Edge edge(caller.position, call.entered);
      auto known = std::ranges::find(segment.inner, edge, &std::pair<Edge, Costs>::first);
      if (known == segment.inner.end()) known = segment.inner.insert(known, {edge, {}});
      known->second += call.costs;
      moves.pop_back();
    }
    moves.shrink_to_fit();
    return segment;
  }

  CallSites& sites_;
  const FlowTables& tables_;
  const std::vector<Frame>& stack_;
  std::vector<OpenCall> frames_ = std::vector<OpenCall>(1);  // the first stands for no frame
  Costs spent_;
};

Needs CallSites::needs() const {
  return {.flow = true,
          .flow_calls = kEveryFlowCall | kFlowStretch,
          .records = std::vector<std::string_view>{"ObjectAlloc"}};
}

void CallSites::Start(const TraceView& trace) {
  trace_ = &trace;
  allocations_.emplace(trace);
}

std::unique_ptr<Shard> CallSites::OpenShard(ThreadId /*thread*/, const FlowDecoder& decoder) {
  return std::make_unique<SiteShard>(*this, decoder);
}

void CallSites::AddInnerCalls() {
  for (const SegmentCalls& segment : segments_.all()) {
    for (const auto& [edge, costs] : segment.inner) edges_[edge] += costs * segment.runs;
  }
}

void CallSites::OnRetire(const TraceView& /*trace*/, const RetiredCode& /*code*/) {
  AddInnerCalls();
  segments_ = {};
  allocations_->ForgetIds();
}

void CallSites::Finish(const TraceView& /*trace*/, const Profile& /*profile*/,
                       const Coverage& /*coverage*/) {
  AddInnerCalls();
  segments_ = {};
}

}  // namespace startrail
