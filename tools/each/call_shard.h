// Follows one thread for CallCounter.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "tools/each/call_counter.h"

namespace startrail {

// Lives as long as its frame, its tasks or a call inside it.
struct CallCounter::Call : std::enable_shared_from_this<Call> {
  enum class State : uint8_t { kWhole, kUnfinished, kBegunEarlier };

  Call(CallCounter& counter, uint32_t row, ThreadId thread, Account outer)
      : counter(counter), row(row), thread(thread), outer(std::move(outer)) {}
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() {
    loading_bytecodes -= std::min(loading_bytecodes, warm_bytecodes);
    counter.Complete(*this);
  }

  void Charge(const Costs& costs, Booking booking) {
    if (booking == Booking::kWork) {
      work += costs;
    } else if (!IsWaiting(booking)) {
      loading_bytecodes += costs.bytecodes;
    }
  }
  void Cut() { state = std::max(state, State::kUnfinished); }

  CallCounter& counter;
  const uint32_t row;
  const ThreadId thread;
  const Account outer;  // gets its costs too
  State state = State::kWhole;
  bool thrown = false;
  Costs work;
  uint64_t loading_bytecodes = 0;
  uint64_t warm_bytecodes = 0;  // these are in both
  Shares shares;
  std::string arguments;  // as for ReadJavaValues, if they choose the row
};

class CallCounter::CallShard final : public Shard {
 public:
  CallShard(CallCounter& counter, ThreadId thread);
  ~CallShard() override { counter_.shards_.erase(this); }

  void OnEnter(MethodId method) override;
  void OnInherit(MethodId method, bool idle) override;
  void OnExit(MethodId /*method*/, bool by_exception) override { Exit(by_exception); }
  void OnAbandon(size_t frames_left) override;
  void OnPath(Token token, uint32_t skip) override {
    Charge({.bytecodes = tables_[token].instructions - skip});
  }
  void OnAllocation(Token token, ClassId class_id, uint32_t length) override {
    Charge(CostsOfAllocation(token, class_id, length));
  }
  void OnRecord(const Record& record) override;
  bool TakeStretch(const Stretch& stretch) override;
  void TakeSegments(FlowWalker& walker, size_t& count, FlowDecoder& decoder) override;
  void Close() override;

  // The rest of what is under way from this depth up will not be seen.
  void Cut(size_t depth = 0);

 private:
  // Holds from a frame up, until the next. There is one only where something changes.
  struct Scope {
    enum Kind : uint8_t { kFrame, kCall, kTask };

    Kind kind = kFrame;
    Booking booking = Booking::kWork;
    uint32_t share = 0;
    size_t depth = 0;  // it ends when the stack gets lower
    Call* call = nullptr;
    std::shared_ptr<Call> owner = nullptr;  // in a scope of the last two kinds
    uint64_t callbacks = 0;                 // of the thread, when a task started
  };

  void Enter(const MeasuredMethod& method);
  void Exit(bool by_exception);
  void Charge(const Costs& costs, Labels::Id label = Labels::kNone);
  Costs CostsOfAllocation(Token token, ClassId class_id, uint32_t length) const;
  Costs CostsOf(const Step& step) const;
  bool IsInCallOf(uint32_t row) const;
  bool Follow(const SegmentPlan& plan);
  void Make(const SegmentPlan::Move& move);

  Account CurrentAccount() const;
  void HandOff(uint64_t task);
  void StartTask(uint64_t task, bool again);
  void EndTask();

  CallCounter& counter_;
  const FlowTables& tables_;
  const ThreadId thread_;
  const bool keeps_shares_;
  std::vector<Scope> scopes_ = std::vector<Scope>(1);
  size_t depth_ = 0;
  uint64_t callbacks_ = 0;  // from a scheduler into work
};

}  // namespace startrail
