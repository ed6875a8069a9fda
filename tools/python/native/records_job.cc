#include <algorithm>
#include <optional>
#include <unordered_map>
#include <utility>

#include "proto/records/entry_codec.h"
#include "tools/analyzer/model/field_reader.h"
#include "tools/analyzer/replay/event_operation.h"
#include "tools/python/native/jobs.h"

namespace startrail::python {
namespace {

// An event that the flow implies may have only some of the fields that the schema gives its type.
struct RowShape {
  RowShape(const Schema& schema, const RecordType& type)
      : method(&type, "method_id"),
        offset(&type, "offset"),
        has_opcode(type.name == "InstructionStart" && method.present() && offset.present()) {
    const auto declared = std::ranges::find(schema.types, type.id, &RecordType::id);
    is_implied_instruction = type.name == "InstructionStart" && &*declared != &type;
    for (const Field& field : declared->fields) {
      const std::optional<size_t> index = type.FindField(field.name);
      if (!index && fields.size() < 64) absent |= uint64_t{1} << fields.size();
      fields.push_back(index);
    }
  }

  FieldReader method;
  FieldReader offset;
  bool has_opcode;
  bool is_implied_instruction = false;
  uint64_t absent = 0;
  std::vector<std::optional<size_t>> fields;
};

class RecordsOperation : public EventOperation {
 public:
  RecordsOperation(Filter filter, Outlet& outlet) : filter_(std::move(filter)), outlet_(outlet) {}

  Needs needs() const override { return {.flow = filter_.NeedsFlow()}; }
  void Start(const TraceView& trace) override {
    EventOperation::Start(trace);
    schema_ = &trace.header.schema;
    selector_.emplace(filter_, trace);
  }
  bool AfterChunk(const Chunk& /*chunk*/) override { return !outlet_.cancelled(); }
  bool TakesRetired() const override { return true; }
  void OnRetire(const TraceView& /*trace*/, const RetiredCode& /*code*/) override {
    selector_->ForgetAnswers();
    code_ = nullptr;
  }

 private:
  bool WantsInstructions(MethodId method) override { return selector_->PassesInstructions(method); }

  void OnEvent(ThreadId thread, MethodId method, const Record& record) override {
    const RecordType& type = *record.type;
    if (&type != last_type_) shape_ = &shapes_.try_emplace(&type, *schema_, type).first->second;
    last_type_ = &type;
    const RowShape& shape = *shape_;
    // WantsInstructions has passed their whole path.
    if (!shape.is_implied_instruction && !selector_->Passes(thread, method, record)) return;
    std::vector<uint64_t>& cells = outlet_.batch().cells;
    cells.push_back(type.id);
    cells.push_back(static_cast<uint64_t>(thread));
    cells.push_back(shape.absent);
    cells.push_back(OpcodeOf(shape, record));
    for (const std::optional<size_t>& index : shape.fields) {
      cells.push_back(index ? CellOf(type.fields[*index].type, record.values[*index]) : 0);
    }
    outlet_.EndRow();
  }

  uint64_t OpcodeOf(const RowShape& shape, const Record& record) {
    if (!shape.has_opcode) return kNoOpcode;
    const auto method = shape.method.Read<MethodId>(record);
    if (method != last_method_ || code_ == nullptr) code_ = program().CodeOf(method);
    last_method_ = method;
    if (code_ == nullptr) return kNoOpcode;
    const std::vector<Instruction>& instructions = code_->instructions;
    const auto offset = shape.offset.Read<int64_t>(record);
    if (++index_ >= instructions.size() || instructions[index_].offset != offset) {
      index_ = IndexAt(instructions, offset);
    }
    return index_ < instructions.size() ? OpcodeCell(instructions[index_]) : kNoOpcode;
  }

  uint64_t CellOf(FieldType type, const Value& value) {
    if (type == FieldType::kString || type == FieldType::kBytes) {
      return outlet_.AddText(value.bytes);
    }
    if (type != FieldType::kList) return value.number;
    const std::vector<uint64_t> numbers = UnpackList(value.bytes);
    return outlet_.AddText(
        {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(uint64_t)});
  }

  Filter filter_;
  Outlet& outlet_;
  const Schema* schema_ = nullptr;
  std::optional<RecordSelector> selector_;
  std::unordered_map<const RecordType*, RowShape> shapes_;
  // The next record is mostly the next instruction of the same method.
  const RecordType* last_type_ = nullptr;
  const RowShape* shape_ = nullptr;
  MethodId last_method_ = MethodId::kNone;
  const MethodCode* code_ = nullptr;
  size_t index_ = 0;
};

}  // namespace

absl::StatusOr<Coverage> RecordsJob(TraceReader& reader, Outlet& outlet, const Filter& filter) {
  if (const absl::Status status = filter.Check(reader.header().schema); !status.ok()) {
    return absl::FailedPreconditionError(status.message());
  }
  RecordsOperation operation(filter, outlet);
  return ReplayWithEntities(reader, filter, outlet, operation);
}

}  // namespace startrail::python
