#include "tools/each/call_shard.h"

#include <algorithm>
#include <utility>

#include "tools/analyzer/model/values.h"

namespace startrail {

CallCounter::CallShard::CallShard(CallCounter& counter, ThreadId thread)
    : counter_(counter),
      tables_(counter.trace_->program.tables()),
      thread_(thread),
      keeps_shares_(counter.options_.with_shares || counter.options_.one_call) {
  counter_.shards_.insert(this);
}

void CallCounter::CallShard::OnEnter(MethodId method) {
  Enter(counter_.Describe(method));
  Charge({.calls = 1});
}

void CallCounter::CallShard::OnInherit(MethodId method, bool /*idle*/) {
  Enter(counter_.Describe(method));
  const Scope& top = scopes_.back();
  if (top.kind == Scope::kCall && top.depth == depth_) top.call->state = Call::State::kBegunEarlier;
}

void CallCounter::CallShard::OnAbandon(size_t frames_left) {
  Cut(frames_left == 0 ? 0 : frames_left + 1);
  depth_ = frames_left;
}

void CallCounter::CallShard::Close() {
  // A task that the JVM's end has stopped, as on a daemon thread, counts with what it has done.
  if (depth_ > 0 && !counter_.trace_->summary.footer) Cut();
  for (; scopes_.size() > 1; scopes_.pop_back()) {
    if (scopes_.back().kind == Scope::kCall) scopes_.back().call->Cut();
  }
}

void CallCounter::CallShard::Cut(size_t depth) {
  bool is_working = false;
  for (; scopes_.size() > 1 && scopes_.back().depth >= depth; scopes_.pop_back()) {
    const Scope& scope = scopes_.back();
    is_working |= scope.booking == Booking::kWork;
    // Whoever waits for a task goes on before the scheduler has quite finished with it.
    const bool is_done = scope.kind == Scope::kTask && !is_working &&
                         (scope.callbacks != callbacks_ || !MayCallBack(scope.booking));
    if (scope.owner != nullptr && !is_done) scope.owner->Cut();
  }
}

inline void CallCounter::CallShard::Enter(const MeasuredMethod& method) {
  ++depth_;
  const Scope& top = scopes_.back();
  if (method.row != MeasuredMethod::kNoRow && !IsInCallOf(method.row)) {
    callbacks_ += top.booking == Booking::kScheduling ? 1 : 0;
    auto call = std::make_shared<Call>(counter_, method.row, thread_, CurrentAccount());
    scopes_.push_back({Scope::kCall, Booking::kWork, counter_.ShareOf(0, method.label), depth_,
                       call.get(), std::move(call)});
    return;
  }
  if (top.call == nullptr) return;
  if (method.warm_bytecodes != 0 && top.booking == Booking::kWork) {
    Charge({.calls = 1, .bytecodes = method.warm_bytecodes});
    top.call->warm_bytecodes += method.warm_bytecodes;
  }
  const Booking booking = BookingOf(method.role, top.booking);
  const bool works = booking == Booking::kWork;
  const uint32_t share = works ? counter_.ShareOf(top.share, method.label) : top.share;
  if (booking == top.booking && share == top.share) return;
  callbacks_ += works && top.booking == Booking::kScheduling ? 1 : 0;
  scopes_.push_back({Scope::kFrame, booking, share, depth_, top.call});
}

inline void CallCounter::CallShard::Exit(bool by_exception) {
  if (depth_ == 0) return;
  for (; scopes_.back().depth >= depth_; scopes_.pop_back()) {
    if (scopes_.back().kind == Scope::kCall) scopes_.back().call->thrown = by_exception;
  }
  --depth_;
}

void CallCounter::CallShard::Charge(const Costs& costs, Labels::Id label) {
  const Scope& top = scopes_.back();
  if (top.call == nullptr) return;
  top.call->Charge(costs, top.booking);
  if (keeps_shares_ && top.booking == Booking::kWork)
    top.call->shares[label == Labels::kNone ? top.share : label] += {costs.bytecodes, costs.bytes};
}

Costs CallCounter::CallShard::CostsOfAllocation(Token token, ClassId class_id,
                                                uint32_t length) const {
  AllocationReader& allocations = *counter_.allocations_;
  if (!allocations.flow_counts()) return {};
  return {.objects = 1, .bytes = allocations.Read(tables_[token], class_id, length).size};
}

inline Costs CallCounter::CallShard::CostsOf(const Step& step) const {
  Costs costs = step.allocates != 0
                    ? CostsOfAllocation(step.token, ClassId{step.operand}, step.length)
                    : Costs();
  costs.calls = step.enters != 0 ? 1 : 0;
  costs.bytecodes = step.instructions;
  return costs;
}

bool CallCounter::CallShard::IsInCallOf(uint32_t row) const {
  const Call* call = scopes_.back().call;
  while (call != nullptr && call->row != row) call = call->outer.call.get();
  return call != nullptr;
}

bool CallCounter::CallShard::TakeStretch(const Stretch& stretch) {
  if (depth_ < stretch.effect.resumed.size()) return false;
  if (stretch.cached()) {
    SegmentPlan& plan = counter_.plans_.Of(stretch);
    if (!plan.is_made) {
      plan = SegmentPlan(
          stretch.steps(), [&](MethodId id) { return counter_.Describe(id); },
          [&](const Step& step) { return CostsOf(step); });
    }
    if (Follow(plan)) return true;
  }
  for (const Step& step : stretch.steps()) {
    if (step.enters != 0) Enter(counter_.Describe(MethodId{step.method}));
    if (scopes_.back().call != nullptr) Charge(CostsOf(step));
    if (step.returns != 0) Exit(/*by_exception=*/false);
  }
  return true;
}

void CallCounter::CallShard::TakeSegments(FlowWalker& walker, size_t& count, FlowDecoder& decoder) {
  const std::span<const SegmentPlan> plans = counter_.plans_.all();
  walker.TakeSegments(count, decoder, [&](uint32_t id, size_t /*depth*/) {
    return id < plans.size() && plans[id].is_made && Follow(plans[id]);
  });
}

// False if the segment has to be taken step by step.
inline bool CallCounter::CallShard::Follow(const SegmentPlan& plan) {
  const Scope& top = scopes_.back();
  const size_t start = depth_;
  const size_t lowest = start + plan.lowest;
  if (top.depth <= lowest && !plan.has_chosen) {
    const bool is_settled = top.booking == Booking::kLoading || top.booking == Booking::kWaiting;
    if (top.call == nullptr || is_settled || (top.booking == Booking::kWork && plan.is_uniform)) {
      Charge(plan.total);
      depth_ += plan.last;
      return true;
    }
  }
  if (counter_.options_.one_call) return false;
  for (const Scope* scope = &top;; --scope) {
    if (MayCallBack(scope->booking)) return false;
    if (scope->depth <= lowest) break;
  }
  for (const SegmentPlan::Move& move : plan.moves) {
    depth_ = start + move.level;
    Make(move);
  }
  depth_ = start + plan.last;
  return true;
}

inline void CallCounter::CallShard::Make(const SegmentPlan::Move& move) {
  using Move = SegmentPlan::Move;
  if (move.kind == Move::kExit) return Exit(/*by_exception=*/false);
  if (move.kind == Move::kEnter) {
    --depth_;
    return Enter(move.method);
  }
  if (move.kind == Move::kCharge) Charge(move.costs, move.method.label);
  if (move.method.row == MeasuredMethod::kNoRow || IsInCallOf(move.method.row)) return;
  Row& row = counter_.rows_[move.method.row];
  if (move.kind == Move::kCalls) {
    row.figures.Add(move.costs, move.count);
  } else if (keeps_shares_) {
    row.shares[move.method.label] += {move.costs.bytecodes, move.costs.bytes};
  }
}

void CallCounter::CallShard::OnRecord(const Record& record) {
  const std::string& type = record.type->name;
  if (counter_.allocations_->IsAllocation(record)) {
    Charge({.objects = 1, .bytes = counter_.allocations_->Read(record, MethodId::kNone).size});
  } else if (type == "Lost") {
    if (record.Get("reason").bytes == "dropped") Cut();
  } else if (type == kArgumentsRecord) {
    const Scope& top = scopes_.back();
    if (top.kind == Scope::kCall && top.depth == depth_)
      top.call->arguments += record.Get("values").bytes;
  } else if (type == "TaskHandOff") {
    HandOff(record.Get("task").number);
  } else if (type == "TaskStart") {
    StartTask(record.Get("task").number, record.Get("again").number != 0);
  } else if (type == "TaskEnd") {
    EndTask();
  } else {
    counter_.waiting_.Drop(record.Get("task").number);
  }
}

CallCounter::Account CallCounter::CallShard::CurrentAccount() const {
  const Scope& top = scopes_.back();
  return {top.call == nullptr ? nullptr : top.call->shared_from_this(), top.booking, top.share};
}

void CallCounter::CallShard::HandOff(uint64_t task) {
  Account account = CurrentAccount();
  if (account.call == nullptr || task == 0) return;
  if (account.booking == Booking::kCaching) account.booking = Booking::kLoading;
  // The task starts in a scheduler, which calls back into the work.
  if (account.booking != Booking::kLoading && account.booking != Booking::kWaiting)
    account.booking = Booking::kScheduling;
  counter_.waiting_.HandOff(task, std::move(account));
}

void CallCounter::CallShard::StartTask(uint64_t task, bool again) {
  Account account =
      task == 0 ? CurrentAccount() : counter_.waiting_.Start(task, again).value_or(Account());
  if (counter_.options_.choice.own_thread && account.call && account.call->thread != thread_)
    account = {};
  scopes_.push_back({Scope::kTask, account.booking, account.share, depth_, account.call.get(),
                     account.call, callbacks_});
}

void CallCounter::CallShard::EndTask() {
  size_t scope = scopes_.size() - 1;
  while (scope > 0 && scopes_[scope].kind == Scope::kFrame) --scope;
  // Its start may have been before the window.
  if (scopes_[scope].kind == Scope::kTask) scopes_.resize(scope);
}

}  // namespace startrail
