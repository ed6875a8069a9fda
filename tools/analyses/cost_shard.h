// Follows one thread's call stack, and charges each cost to the frame on top. `Derived` has:
//
//   void Push(const Frame& frame, bool called);  // not called if it was there before the recording
//   void Pop();
//   Costs& Account();                            // where the costs of the top frame go
//   Costs& AccountFor(ClassId allocated);
//
// In a trace without call stacks, an allocation has its own method as its only frame.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "tools/analyses/allocation_reader.h"
#include "tools/analyses/costs.h"
#include "tools/analyzer/operation.h"

namespace startrail {

// What the shards of one operation share.
struct CostSources {
  explicit CostSources(const TraceView& trace)
      : tables(trace.program.tables()),
        allocations(trace),
        clock(trace.header.schema.Find("Clock")),
        time(clock, "time"),
        has_stacks(HasCallStacks(trace.header.schema)) {}

  const FlowTables& tables;
  AllocationReader allocations;
  const RecordType* clock;
  FieldReader time;
  bool has_stacks;
};

template <typename Derived>
class CostShard : public Shard {
 public:
  CostShard(CostSources& sources, const FlowDecoder& decoder)
      : sources_(sources), stack_(decoder.stack()) {}

  void OnEnter(MethodId /*method*/) final {
    if (!sources_.has_stacks) return;
    CatchUp(stack_.size() - 1);
    ++depth_;
    self().Push(stack_.back(), /*called=*/true);
  }

  void OnExit(MethodId /*method*/, bool /*by_exception*/) final {
    if (!sources_.has_stacks) return;
    CatchUp(stack_.size());
    --depth_;
    self().Pop();
  }

  void OnPath(Token token, uint32_t skip) final {
    if (!sources_.has_stacks) return;
    CatchUp(stack_.size());
    self().Account().bytecodes += sources_.tables[token].instructions - skip;
  }

  void OnOperand(Token token, ClassId class_id, uint32_t length) final {
    const Path& path = sources_.tables[token];
    AllocationReader& reader = sources_.allocations;
    if (reader.IsAllocation(path)) Charge(reader.Read(path, class_id, length));
  }

  void OnRecord(const Record& record) final {
    if (record.type == sources_.clock) {
      Tick(sources_.time.Read(record));
    } else if (sources_.allocations.IsAllocation(record)) {
      Charge(sources_.allocations.Read(record, MethodId::kNone));
    }
  }

  // A call goes on across the start of a part.
  void OnRestart(const FlowDecoder::State* checkpoint) final {
    size_t same = 0;
    while (checkpoint != nullptr && same < std::min(depth_, checkpoint->stack.size()) &&
           checkpoint->stack[same].method == stack_[same].method) {
      ++same;
    }
    PopTo(same);
    if (checkpoint == nullptr) clock_.reset();
  }

  void Close() override { PopTo(0); }

 private:
  Derived& self() { return static_cast<Derived&>(*this); }

  // The decoder does not announce the frames that were entered before the recording began.
  void CatchUp(size_t depth) {
    while (depth_ < depth) self().Push(stack_[depth_++], /*called=*/false);
  }

  void PopTo(size_t depth) {
    for (; depth_ > depth; --depth_) self().Pop();
  }

  // A reading comes just before an entry or an exit, so the time since the last is the top frame's.
  void Tick(uint64_t now) {
    if (!sources_.has_stacks) return;
    CatchUp(stack_.size());
    if (clock_ && *clock_ < now && depth_ > 0) self().Account().nanos += now - *clock_;
    clock_ = now;
  }

  void Charge(const Allocation& allocation) {
    if (sources_.has_stacks) CatchUp(stack_.size());
    const bool lone = depth_ == 0;
    if (lone) self().Push({allocation.site.method}, /*called=*/false);
    Costs& account = self().AccountFor(allocation.class_id);
    ++account.objects;
    account.bytes += allocation.size;
    if (lone) self().Pop();
  }

  CostSources& sources_;
  const std::vector<Frame>& stack_;
  size_t depth_ = 0;
  std::optional<uint64_t> clock_;
};

}  // namespace startrail
