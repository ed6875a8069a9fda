// The triggers, which cut a run into intervals.
#include <memory>
#include <string>

#include "tools/analyzer/model/field_reader.h"
#include "tools/analyzer/pipeline.h"
#include "tools/analyzer/replay/trigger.h"

namespace startrail {
namespace {

constexpr uint64_t kNanosPerMilli = 1'000'000;

// A trigger that is advanced by a shard of type `Counter` on each thread.
template <typename Counter>
class ShardTrigger : public Trigger {
 public:
  using Trigger::Trigger;

  Needs needs() const override { return Counter::Wanted(); }
  bool TakesRetired() const override { return true; }
  void Start(const TraceView& trace) override { trace_ = &trace; }
  std::unique_ptr<Shard> OpenShard(ThreadId /*thread*/, const FlowDecoder& /*decoder*/) override {
    return std::make_unique<Counter>(*this, *trace_);
  }

 private:
  const TraceView* trace_ = nullptr;
};

struct CounterShard : Shard {
  CounterShard(Trigger& trigger, const TraceView& trace) : trigger(trigger), trace(trace) {}

  Trigger& trigger;
  const TraceView& trace;
};

struct Bytecodes : CounterShard {
  using CounterShard::CounterShard;

  static Needs Wanted() {
    return {.events = {kNeedInstructions},
            .flow = true,
            .flow_calls = kFlowPath,
            .records = kNoRecords};
  }
  void OnPath(Token token, uint32_t skip) override {
    trigger.Advance(trace.program.tables()[token].instructions - skip);
  }
};

struct Calls : CounterShard {
  using CounterShard::CounterShard;

  static Needs Wanted() {
    return {.events = {kNeedEntries},
            .flow = true,
            .flow_calls = kFlowEnter,
            .records = std::vector<std::string_view>{"MethodEntry2"}};
  }
  void OnEnter(MethodId /*method*/) override { trigger.Advance(by_records ? 0 : 1); }
  void OnRecord(const Record& /*record*/) override { trigger.Advance(by_records ? 1 : 0); }

  const bool by_records = EntriesAreRecords(trace.header.schema);
};

struct Bytes : CounterShard {
  using CounterShard::CounterShard;

  static Needs Wanted() {
    return {.events = {{"ObjectAlloc", "size"}},
            .flow = true,
            .flow_calls = kFlowOperand,
            .records = std::vector<std::string_view>{"ObjectAlloc"}};
  }
  void OnAllocation(Token /*token*/, ClassId class_id, uint32_t length) override {
    trigger.Advance(trace.program.Class(class_id).SizeOf(length));
  }
  void OnRecord(const Record& record) override { trigger.Advance(size.Read(record)); }

  const FieldReader size{trace.header.schema.Find("ObjectAlloc"), "size"};
};

// A chunk belongs to the interval of its clock reading. Intervals without a chunk are left out.
class Clock : public Trigger {
 public:
  using Trigger::Trigger;

  bool TakesRetired() const override { return true; }
  void BeforeChunk(const Chunk& chunk) override {
    AdvanceTo(chunk.time / kNanosPerMilli);
    if (!std::exchange(started_, true)) StartHere();
  }
  Interval EndInterval() override {
    Interval interval = Trigger::EndInterval();
    interval.start -= interval.start % period();
    interval.end = std::min(interval.end, interval.start + period());
    return interval;
  }

 private:
  bool started_ = false;
};

class Collections : public Trigger {
 public:
  using Trigger::Trigger;

  Needs needs() const override { return {.events = {{"GCFinish"}}, .observed = {"GCFinish"}}; }
  bool TakesRetired() const override { return true; }
  void Observe(ThreadId /*thread*/, const Record& /*record*/) override { Advance(1); }
};

template <typename T>
RegisterOperation Register(const char* unit, const std::string& what, OperationOption::Kind kind,
                           const char* period) {
  return RegisterOperation({
      .name = std::string("triggers.") + unit,
      .summary = "ends an interval after so many " + what,
      .create =
          [unit](Assembly& /*assembly*/, const std::vector<OperationOption>& options) {
            return std::make_unique<T>(unit, FindOption(options, "every").number());
          },
      .options = {{"every", kind, period, what + " in an interval"}},
  });
}

const RegisterOperation kBytecodes =
    Register<ShardTrigger<Bytecodes>>("bytecodes", "bytecodes", OperationOption::kCount, "100m");
const RegisterOperation kCalls =
    Register<ShardTrigger<Calls>>("calls", "method entries", OperationOption::kCount, "10m");
const RegisterOperation kBytes =
    Register<ShardTrigger<Bytes>>("bytes", "allocated bytes", OperationOption::kBytes, "64m");
const RegisterOperation kClock =
    Register<Clock>("ms", "milliseconds", OperationOption::kCount, "1000");
const RegisterOperation kCollections =
    Register<Collections>("gc", "collector pauses", OperationOption::kCount, "1");

}  // namespace
}  // namespace startrail
