#include "tools/analyzer/replay/event_operation.h"

#include <algorithm>
#include <utility>

#include "spec/spec.h"
#include "tools/analyzer/model/values.h"

namespace startrail {

class EventOperation::EventShard : public Shard {
 public:
  EventShard(EventOperation& owner, ThreadId thread, const FlowDecoder& decoder)
      : owner_(owner), program_(owner.program()), thread_(thread), decoder_(decoder) {}

  void OnRecord(const Record& record) override {
    const std::vector<Frame>& stack = decoder_.stack();
    const MethodId top =
        owner_.has_stacks_ && !stack.empty() ? stack.back().method : MethodId::kNone;
    if (HoldsValues(*record.type)) return TakeValues(top, record);
    Release();
    if (record.type == owner_.clock_) time_ = record.Get("time").number;
    if (owner_.with_values_.empty() || record.type->name != "ExceptionThrow")
      return owner_.OnEvent(thread_, top, record);
    thrown_ = {top, record.type, {record.values.begin(), record.values.end()}};
  }

  void OnEnter(MethodId method) override {
    Release();
    if (!owner_.HasArguments(method)) return Emit(method, owner_.entry_, {method, time_});
    entered_ = method;
  }

  void OnExit(MethodId method, bool by_exception) override {
    Release();
    owner_.Emit(thread_, method, owner_.exit_, {method, by_exception, time_},
                method == returning_ ? std::exchange(result_, {}) : std::nullopt);
  }

  void OnPath(Token token, uint32_t skip) override {
    Release();
    const Path& path = program_.tables()[token];
    if (!owner_.instruction_.type || !owner_.WantsInstructions(path.method)) return;
    std::vector<const Instruction*>& instructions = owner_.path_;
    if (!program_.Expand(token, instructions) || instructions.size() <= skip) return;
    if (path.describes_last()) {
      held_ = instructions.back();
      held_method_ = path.method;
      instructions.pop_back();
    }
    for (size_t i = skip; i < instructions.size(); ++i) {
      Emit(path.method, owner_.instruction_, {path.method, instructions[i]->offset});
    }
  }

  void OnCallReceiver(Token /*token*/, ClassId class_id) override {
    EmitHeld(owner_.call_, class_id);
  }
  void OnOutcome(Token /*token*/, bool taken) override { EmitHeld(owner_.branch_, taken); }

  void OnSwitchKey(Token /*token*/, int32_t key) override {
    if (held_ == nullptr || held_->kind() != OpcodeKind::kSwitch) return;
    const SwitchTable table(*held_);
    held_->opcode == Opcode::kTableswitch
        ? EmitHeld(owner_.table_switch_, key, table.low, table.high)
        : EmitHeld(owner_.lookup_switch_, key, table.IndexOf(key), table.keys.size());
  }

  void OnEntryReceiver(Token token, ClassId class_id) override {
    const MethodId method = program_.tables()[token].method;
    Emit(method, owner_.entry_with_receiver_, {method, class_id});
  }

  void OnAllocation(Token token, ClassId class_id, uint32_t length) override {
    const Path& path = program_.tables()[token];
    const ClassInfo& info = program_.Class(class_id);
    Emit(path.method, owner_.allocation_,
         {class_id, info.SizeOf(length), info.name.ends_with("[]"), path.method, path.offset});
  }

  void Close() override { Release(); }

 private:
  void Emit(MethodId method, const FlowEvent& event, std::initializer_list<Value> values) {
    owner_.Emit(thread_, method, event, values);
  }

  template <typename... Operands>
  void EmitHeld(const FlowEvent& event, Operands... operands) {
    if (held_ == nullptr) return;
    Emit(held_method_, event, {held_method_, std::exchange(held_, nullptr)->offset, operands...});
  }

  void TakeValues(MethodId top, const Record& record) {
    const std::string_view values = record.Get("values").bytes;
    if (owner_.value_form() == ValueForm::kOwnRecords) {
      Release();
      owner_.EmitWithValues(thread_, top, record, "values", values);
    } else if (record.type->name == kResultRecord && !owner_.with_values_.empty()) {
      returning_ = MethodId{record.Get("method_id").number};
      result_ = values;
    } else if (record.type->name == kArgumentsRecord && entered_ != MethodId::kNone) {
      arguments_ = arguments_.value_or("").append(values);
    } else if (record.type->name == kMessageRecord && thrown_.type != nullptr) {
      owner_.EmitWithValues(thread_, thrown_.method,
                            {std::exchange(thrown_.type, nullptr), thrown_.fields}, "message",
                            values);
    }
  }

  // Gives up waiting for values, and for operands, as when the instruction threw.
  void Release() {
    EmitHeld(owner_.instruction_);
    if (const MethodId method = std::exchange(entered_, MethodId::kNone); method != MethodId::kNone)
      owner_.Emit(thread_, method, owner_.entry_, {method, time_}, std::exchange(arguments_, {}));
    if (thrown_.type != nullptr)
      owner_.OnEvent(thread_, thrown_.method,
                     {std::exchange(thrown_.type, nullptr), thrown_.fields});
  }

  EventOperation& owner_;
  const Program& program_;
  ThreadId thread_;
  const FlowDecoder& decoder_;
  uint64_t time_ = 0;
  const Instruction* held_ = nullptr;  // ran, and waits for its operands
  MethodId held_method_ = MethodId::kNone;
  // These wait for each other.
  MethodId entered_ = MethodId::kNone;
  std::optional<std::string> arguments_;
  MethodId returning_ = MethodId::kNone;
  std::optional<std::string> result_;
  // This waits for its message.
  struct {
    MethodId method = MethodId::kNone;
    const RecordType* type = nullptr;
    std::vector<Value> fields;
  } thrown_;
};

void EventOperation::Start(const TraceView& trace) {
  const Schema& schema = trace.header.schema;
  program_ = &trace.program;
  has_stacks_ = HasCallStacks(schema);
  clock_ = schema.Find("Clock");
  if (value_form() >= ValueForm::kText && schema.Find(kArgumentsRecord) != nullptr)
    with_values_ = ParseSpec(trace.header.expanded_spec, "").value_or(Spec()).values;
  entry_ = Select(schema, "MethodEntry", {"method_id", "time"});
  entry_with_receiver_ = Select(schema, "MethodEntry2", {"method_id", "receiver_class"});
  exit_ = Select(schema, "MethodExit", {"method_id", "by_exception", "time"});
  instruction_ = Select(schema, "InstructionStart", {"method_id", "offset"});
  call_ = Select(schema, "InstructionStart", {"method_id", "offset", "receiver_class"});
  branch_ = Select(schema, "InstructionStart", {"method_id", "offset", "is_true"});
  table_switch_ = Select(schema, "InstructionStart", {"method_id", "offset", "key", "low", "hi"});
  lookup_switch_ = Select(schema, "InstructionStart",
                          {"method_id", "offset", "key", "chosen_pair_index", "pairs_total"});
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
                          std::initializer_list<Value> implied_values,
                          const std::optional<std::string>& values) {
  if (!event.type) return;
  values_.clear();
  for (const size_t pick : event.picks) values_.push_back(implied_values.begin()[pick]);
  if (!values) return OnEvent(thread, method, {&*event.type, values_});
  EmitWithValues(thread, method, {&*event.type, values_}, &event == &entry_ ? "args" : "result",
                 *values);
}

void EventOperation::EmitWithValues(ThreadId thread, MethodId method, const Record& record,
                                    const char* name, std::string_view values) {
  const size_t kept = record.type->FindField(name).value_or(record.values.size());
  const auto [type, added] = types_with_values_.try_emplace(record.type, *record.type);
  if (added) {
    type->second.fields.resize(kept);
    type->second.fields.push_back({.name = name, .type = FieldType::kString, .preformatted = true});
  }
  std::string text = value_form() == ValueForm::kJson ? ValuesAsJson(*program_, values)
                                                      : ValuesAsText(*program_, values);
  if (std::string_view(name) == "args") text = "[" + text + "]";
  std::vector<Value> fields(record.values.begin(),
                            record.values.begin() + static_cast<ptrdiff_t>(kept));
  fields.emplace_back(text);
  OnEvent(thread, method, {&type->second, fields});
}

bool EventOperation::HasArguments(MethodId method) const {
  return !with_values_.empty() &&
         with_values_.Matches(program_->ClassOf(method).name, program_->Method(method).name);
}

}  // namespace startrail
