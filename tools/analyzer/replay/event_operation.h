// An operation that sees the flow as records, under the event names and with the fields that the
// trace's spec selected. This is the base for printers.
#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "spec/method_set.h"
#include "tools/analyzer/operation.h"

namespace startrail {

// The events that the flow can imply.
inline constexpr std::array<std::string_view, 5> kFlowEvents = {
    "InstructionStart", "MethodEntry", "MethodEntry2", "MethodExit", "ObjectAlloc"};

class EventOperation : public Operation {
 public:
  Needs needs() const override { return {.flow = true}; }
  void Start(const TraceView& trace) override;
  std::unique_ptr<Shard> OpenShard(ThreadId thread, const FlowDecoder& decoder) final;

 protected:
  // Gets every record, stored or implied by the flow. `method` is where an implied one happened,
  // whether or not a field says so; for a stored one it is the top of the stack, or kNone.
  virtual void OnEvent(ThreadId thread, MethodId method, const Record& record) = 0;
  // Paths are expanded into InstructionStart records only where this holds.
  virtual bool WantsInstructions(MethodId /*method*/) { return true; }

  // Values are the program's data, so an operation gets none unless it asks. The last two make
  // them fields of MethodEntry, MethodExit and ExceptionThrow.
  enum class ValueForm : uint8_t { kNone, kOwnRecords, kText, kJson };
  virtual ValueForm value_form() const { return ValueForm::kNone; }

  // From Start on.
  const Program& program() const { return *program_; }

 private:
  class EventShard;

  // An event of the schema, less any fields that the flow does not imply.
  struct FlowEvent {
    std::optional<RecordType> type;
    std::vector<size_t> picks;
  };

  static FlowEvent Select(const Schema& schema, std::string_view event,
                          std::initializer_list<std::string_view> implied_fields);
  void Emit(ThreadId thread, MethodId method, const FlowEvent& event,
            std::initializer_list<Value> implied_values,
            const std::optional<std::string>& values = {});
  // Adds the values to the record, as a last field with that name.
  void EmitWithValues(ThreadId thread, MethodId method, const Record& record, const char* name,
                      std::string_view values);
  bool HasArguments(MethodId method) const;

  const Program* program_ = nullptr;
  bool has_stacks_ = false;
  const RecordType* clock_ = nullptr;
  FlowEvent entry_;
  FlowEvent entry_with_receiver_;
  FlowEvent exit_;
  // An InstructionStart has only the fields that apply to its instruction.
  FlowEvent instruction_;
  FlowEvent call_;
  FlowEvent branch_;
  FlowEvent table_switch_;
  FlowEvent lookup_switch_;
  FlowEvent allocation_;
  MethodSet with_values_;  // empty unless they go into fields
  std::map<const RecordType*, RecordType> types_with_values_;
  std::vector<Value> values_;
  std::vector<const Instruction*> path_;
};

}  // namespace startrail
