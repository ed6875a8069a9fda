#include "tools/analyzer/event_operation.h"

#include <algorithm>
#include <utility>

namespace startrail {

class EventOperation::EventShard : public Shard {
 public:
  EventShard(EventOperation& owner, ThreadId thread, const FlowDecoder& decoder)
      : owner_(owner), program_(owner.program()), thread_(thread), decoder_(decoder) {}

  void OnRecord(const Record& record) override {
    EmitCall();
    const std::vector<Frame>& stack = decoder_.stack();
    const bool placed = owner_.has_stacks_ && !stack.empty();
    owner_.OnEvent(thread_, placed ? stack.back().method : MethodId::kNone, record);
  }

  void OnEnter(MethodId method) override {
    EmitCall();
    owner_.Emit(thread_, method, owner_.entry_, {method});
  }

  void OnExit(MethodId method, bool by_exception) override {
    EmitCall();
    owner_.Emit(thread_, method, owner_.exit_, {method, by_exception});
  }

  void OnPath(Token token, uint32_t skip) override {
    EmitCall();
    const Path& path = program_.tables()[token];
    if (!owner_.instruction_.type || !owner_.WantsInstructions(thread_, path.method)) return;
    std::vector<const Instruction*>& instructions = owner_.path_;
    if (!program_.Expand(token, instructions) || instructions.size() <= skip) return;
    if (path.operands == Operands::kCallReceiver) {
      call_ = Site{path.method, instructions.back()->offset};
      instructions.pop_back();
    }
    for (size_t i = skip; i < instructions.size(); ++i) {
      EmitInstruction({path.method, instructions[i]->offset}, ClassId::kNone);
    }
  }

  void OnOperand(Token token, ClassId class_id, uint32_t length) override {
    const Path& path = program_.tables()[token];
    if (path.operands == Operands::kCallReceiver) return EmitCall(class_id);
    if (path.operands == Operands::kEntryReceiver) {
      return owner_.Emit(thread_, path.method, owner_.entry_with_receiver_,
                         {path.method, class_id});
    }
    const ClassInfo& info = program_.Class(class_id);
    owner_.Emit(thread_, path.method, owner_.allocation_,
                {class_id, info.layout ? info.layout->SizeOf(length) : 0, info.name.ends_with("[]"),
                 path.method, path.offset});
  }

  void Close() override { EmitCall(); }

 private:
  void EmitInstruction(Site site, ClassId receiver) {
    owner_.Emit(thread_, site.method, owner_.instruction_, {site.method, site.offset, receiver});
  }

  void EmitCall(ClassId receiver = ClassId::kNone) {
    if (call_) EmitInstruction(*call_, receiver);
    call_.reset();
  }

  EventOperation& owner_;
  const Program& program_;
  ThreadId thread_;
  const FlowDecoder& decoder_;
  std::optional<Site> call_;  // held back until its receiver is known
};

void EventOperation::Start(const TraceView& trace) {
  const Schema& schema = trace.header.schema;
  program_ = &trace.program;
  has_stacks_ = HasCallStacks(schema);
  entry_ = Select(schema, "MethodEntry", {"method_id"});
  entry_with_receiver_ = Select(schema, "MethodEntry2", {"method_id", "receiver_class"});
  exit_ = Select(schema, "MethodExit", {"method_id", "by_exception"});
  instruction_ = Select(schema, "InstructionStart", {"method_id", "offset", "receiver_class"});
  allocation_ =
      Select(schema, "ObjectAlloc", {"class_id", "size", "is_array", "method_id", "offset"});
}

std::unique_ptr<Shard> EventOperation::OpenShard(ThreadId thread, const FlowDecoder& decoder) {
  return std::make_unique<EventShard>(*this, thread, decoder);
}

EventOperation::FlowEvent EventOperation::Select(
    const Schema& schema, std::string_view event,
    std::initializer_list<std::string_view> implied_fields) {
  if (!IsRecorded(schema, event)) return {};
  RecordType type = *schema.Find(event);
  std::vector<size_t> picks;
  for (Field& field : std::exchange(type.fields, {})) {
    const auto* implied = std::ranges::find(implied_fields, field.name);
    if (implied == implied_fields.end()) continue;
    picks.push_back(implied - implied_fields.begin());
    type.fields.push_back(std::move(field));
  }
  return {std::move(type), std::move(picks)};
}

void EventOperation::Emit(ThreadId thread, MethodId method, const FlowEvent& event,
                          std::initializer_list<Value> implied_values) {
  if (!event.type) return;
  values_.clear();
  for (const size_t pick : event.picks) values_.push_back(implied_values.begin()[pick]);
  OnEvent(thread, method, {&*event.type, values_});
}

}  // namespace startrail
