#include <memory>
#include <optional>
#include <vector>

#include "spec/spec.h"
#include "tools/analyzer/model/field_reader.h"
#include "tools/analyzer/model/values.h"
#include "tools/python/native/call_targets.h"
#include "tools/python/native/jobs.h"

namespace startrail::python {
namespace {

const RecordType* RecordedType(const Schema& schema, std::string_view event) {
  return IsRecorded(schema, event) ? schema.Find(event) : nullptr;
}

// Has what the shards of all threads share.
struct CallsOperation : Operation {
  CallsOperation(const Schema& schema, const Filter& filter, bool calls, bool allocations,
                 Outlet& outlet)
      : filter(filter),
        outlet(outlet),
        wants_calls(calls),
        wants_allocations(allocations),
        has_stacks(HasCallStacks(schema)),
        clock(schema.Find("Clock")),
        entry_with_receiver(RecordedType(schema, "MethodEntry2")),
        allocation(allocations ? RecordedType(schema, "ObjectAlloc") : nullptr) {}

  Needs needs() const override {
    Needs needs{.flow = true, .observed = {"Class"}};
    if (wants_calls && !has_stacks) needs.events = {kNeedEntries};
    if (wants_allocations) {
      needs.events.push_back({"ObjectAlloc", "class_id"});
      needs.events.push_back({"ObjectAlloc", "size"});
      if (!has_stacks) needs.events.push_back({"ObjectAlloc", "method_id"});
    }
    return needs;
  }
  void Start(const TraceView& trace) override {
    program = &trace.program;
    selector.emplace(filter, trace);
    targets.emplace(trace.program);
    with_values = ParseSpec(trace.header.expanded_spec, "").value_or(Spec()).values;
  }
  std::unique_ptr<Shard> OpenShard(ThreadId thread, const FlowDecoder& decoder) override;
  void Observe(ThreadId /*thread*/, const Record& record) override {
    targets->Learn(ClassId{record.Get("id").number});
  }
  bool AfterChunk(const Chunk& /*chunk*/) override { return !outlet.cancelled(); }
  bool TakesRetired() const override { return true; }
  void OnRetire(const TraceView& /*trace*/, const RetiredCode& /*code*/) override {
    selector->ForgetAnswers();
    targets.emplace(*program);
  }

  const Filter& filter;
  Outlet& outlet;
  bool wants_calls;
  bool wants_allocations;
  bool has_stacks;
  const RecordType* clock;
  const RecordType* entry_with_receiver;
  const RecordType* allocation;
  const Program* program = nullptr;
  std::optional<RecordSelector> selector;
  std::optional<CallTargets> targets;
  MethodSet with_values;
};

// Keeps what Python is to be told of each frame.
class CallShard : public Shard {
 public:
  CallShard(CallsOperation& context, ThreadId thread)
      : context_(context), program_(*context.program), thread_(thread) {}

  void OnRecord(const Record& record) override {
    if (record.type == context_.clock) time_ = record.Get("time").number;
    if (record.type == context_.entry_with_receiver) {
      SetReceiver(ClassId{record.Get("receiver_class").number});
    }
    if (!context_.with_values.empty() && HoldsValues(*record.type)) TakeValues(record);
    if (record.type != context_.allocation) return;
    const MethodId top = stack_.empty() ? MethodId::kNone : stack_.back().method;
    const FieldReader offset(record.type, "offset");
    Allocate(FieldReader(record.type, "method_id").Read(record, top),
             offset.present() ? offset.Read(record) + 1 : 0, ClassId{record.Get("class_id").number},
             record.Get("size").number);
  }

  void OnEnter(MethodId method) override {
    if (!context_.has_stacks) return;
    Push(CallRow::kEntry, method);
    // Otherwise the receiver or the arguments are yet to come.
    if (context_.entry_with_receiver == nullptr && context_.with_values.empty()) AnnounceCalls();
  }

  void OnInherit(MethodId method, bool /*idle*/) override {
    if (context_.has_stacks) Push(CallRow::kResumed, method);
  }

  void OnExit(MethodId /*method*/, bool by_exception) override {
    if (context_.has_stacks) Pop(CallRow::kExit, by_exception);
  }

  void OnAbandon(size_t frames_left) override {
    while (stack_.size() > frames_left) Pop(CallRow::kUnfinished, /*by_exception=*/false);
  }

  void OnPath(Token token, uint32_t skip) override {
    executed_ += program_.tables()[token].instructions - skip;
    if (!stack_.empty()) stack_.back().call = 0;
  }

  void OnEntryReceiver(Token /*token*/, ClassId class_id) override { SetReceiver(class_id); }

  void OnCallReceiver(Token token, ClassId class_id) override {
    if (stack_.empty() || class_id == ClassId::kNone) return;
    stack_.back().call = token;
    stack_.back().call_receiver = class_id;
  }

  void OnAllocation(Token token, ClassId class_id, uint32_t length) override {
    if (context_.allocation == nullptr) return;
    const Path& path = program_.tables()[token];
    Allocate(path.method, path.offset + 1, class_id, program_.Class(class_id).SizeOf(length));
  }

  void Close() override { OnAbandon(0); }

 private:
  struct Activation {
    CallRow kind;
    MethodId method;
    bool selected;
    uint64_t time;
    uint64_t executed;
    ClassId receiver = ClassId::kNone;
    Token call = 0;  // the virtual call that the frame is in, until its target is entered
    ClassId call_receiver = ClassId::kNone;
    std::optional<std::string> arguments = {};
    std::optional<std::string> result = {};
  };

  // A callee's implied return may still be to come, so the frame need not be on top.
  void TakeValues(const Record& record) {
    const MethodId method{record.Get("method_id").number};
    const auto frame =
        std::ranges::find(stack_.rbegin(), stack_.rend(), method, &Activation::method);
    if (frame == stack_.rend()) return;
    std::optional<std::string>& values =
        record.type->name == kResultRecord ? frame->result : frame->arguments;
    values = values.value_or("").append(record.Get("values").bytes);
  }

  // It stays in one batch with its text.
  void AddValues(const std::optional<std::string>& values) {
    if (!values) return;
    const uint64_t text = context_.outlet.AddText("[" + ValuesAsJson(program_, *values) + "]");
    context_.outlet.AddRow({CallRow::kValues, thread_, 0, text, 0, 0, 0, 0});
  }

  bool Selected(MethodId method) { return context_.selector->PassesMethod(method); }

  void Push(CallRow kind, MethodId method) {
    Activation entered{kind, method, Selected(method), time_, executed_};
    if (kind == CallRow::kEntry && !stack_.empty()) {
      Activation& caller = stack_.back();
      if (caller.call != 0 &&
          context_.targets->Reaches(caller.call, caller.call_receiver, method)) {
        entered.receiver = caller.call_receiver;
        caller.call = 0;
      }
    }
    stack_.push_back(entered);
  }

  void Pop(CallRow kind, bool by_exception) {
    AnnounceCalls();
    const Activation& top = stack_.back();
    if (announced_ == stack_.size()) {
      --announced_;
      if (top.selected) {
        if (kind == CallRow::kExit && !by_exception) AddValues(top.result);
        context_.outlet.AddRow({kind, thread_, top.method, 0, 0, by_exception, time_, executed_});
      }
    }
    stack_.pop_back();
  }

  void SetReceiver(ClassId receiver) {
    if (announced_ == stack_.size()) return;
    if (receiver != ClassId::kNone) stack_.back().receiver = receiver;
    if (context_.with_values.empty()) AnnounceCalls();
  }

  void AnnounceCalls() {
    if (context_.wants_calls) Announce();
  }

  void Announce() {
    for (; announced_ < stack_.size(); ++announced_) {
      const Activation& frame = stack_[announced_];
      if (!frame.selected) continue;
      const MethodId caller = announced_ == 0 ? MethodId::kNone : stack_[announced_ - 1].method;
      AddValues(frame.arguments);
      context_.outlet.AddRow({frame.kind, thread_, frame.method, frame.receiver, caller, 0,
                              frame.time, frame.executed});
    }
  }

  void Allocate(MethodId method, uint64_t offset_cell, ClassId class_id, uint64_t size) {
    if (!Selected(method)) return;
    Announce();
    context_.outlet.AddRow(
        {CallRow::kAllocation, thread_, method, class_id, offset_cell, size, time_, executed_});
  }

  CallsOperation& context_;
  const Program& program_;
  ThreadId thread_;
  std::vector<Activation> stack_;
  size_t announced_ = 0;  // how many of the outermost frames Python knows of
  uint64_t time_ = 0;
  uint64_t executed_ = 0;
};

std::unique_ptr<Shard> CallsOperation::OpenShard(ThreadId thread, const FlowDecoder& /*decoder*/) {
  return std::make_unique<CallShard>(*this, thread);
}

}  // namespace

absl::StatusOr<Coverage> CallsJob(TraceReader& reader, Outlet& outlet, const Filter& filter,
                                  bool calls, bool allocations) {
  CallsOperation operation(reader.header().schema, filter, calls, allocations, outlet);
  return ReplayWithEntities(reader, filter, outlet, operation);
}

}  // namespace startrail::python
