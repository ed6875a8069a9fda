#include "agent/step/step_tables.h"

#include <string>
#include <utility>

#include "absl/hash/hash.h"
#include "agent/core/allocation_sites.h"
#include "classfile/code.h"
#include "classfile/names.h"

namespace startrail {

size_t NameHash(std::string_view method_name) {
  return absl::Hash<std::string_view>()(method_name) | 1;
}

bool StepTables::Handle(ClassFile& file, const IncomingClass& incoming) {
  const Spec& spec = session_.spec();
  const std::string class_name = JavaName(file.name());
  if (class_name == "java.lang.VirtualThread") {
    session_.Untraced(incoming.declaration.id, MethodId::kNone, "step-engine",
                      "it cannot tell virtual threads from their carriers");
  }
  for (size_t i = 0; i < file.methods.size(); ++i) {
    const Member& method = file.methods[i];
    const std::string name = ToUtf8(file.NameOf(method));
    StepTable table;
    table.watched = spec.WindowWatches(class_name, name) != 0;
    table.dumps_heap = spec.heap_dump_methods.Matches(class_name, name);
    if ((file.Find(method.attributes, "Code") != nullptr ||
         (method.access_flags & kAccNative) != 0) &&
        (table.watched || table.dumps_heap || spec.scope.CoversMethod(class_name, name))) {
      Add(file, method, incoming.declaration.id, incoming.declaration.Method(i), std::move(table));
    }
  }
  return false;
}

void StepTables::Add(const ClassFile& file, const Member& method, ClassId class_id, MethodId id,
                     StepTable table) {
  const Attribute* attribute = file.Find(method.attributes, "Code");
  const absl::StatusOr<Code> code = attribute == nullptr ? Code() : ParseCode(attribute->bytes);
  if (!code.ok()) {
    return session_.Untraced(class_id, id, "malformed", std::string(code.status().message()));
  }
  const bool steps = session_.spec().Wants(RecordId::kInstructionStart);
  const bool receivers = session_.spec().Has(RecordId::kInstructionStart, "receiver_class");
  std::vector<FlowNode> nodes(StepTable::kFirstInstructionNode);
  nodes[kEntryNode].flags = FlowNode::kEnters;
  nodes[kReturnNode].flags = FlowNode::kLeaves;
  nodes[StepTable::kEntryWithReceiverNode] = {0, 0, 0, FlowNode::kEnters, Operands::kEntryReceiver};
  LoadedCode described{static_cast<uint32_t>(code->bytecode.size()), {}};
  for (const Instruction& instruction : code->instructions) {
    const uint16_t offset = instruction.offset;
    described.positions.push_back({offset, offset, 0, AllocationKey(file, instruction)});
    if (!steps) continue;
    const bool dispatches = receivers && (instruction.opcode == Opcode::kInvokevirtual ||
                                          instruction.opcode == Opcode::kInvokeinterface);
    nodes.push_back({0, offset, 1, 0, dispatches ? Operands::kCallReceiver : Operands::kNone});
    table.offsets.push_back(offset);
    table.callees.push_back(dispatches ? NameHash(file.pool.Member(instruction.index).name) : 0);
  }
  table.first_token = session_.classes().ReserveTokens(id, nodes.size());
  if (table.first_token == 0) {
    return session_.Untraced(class_id, id, "too-large", "the trace has used all of its tokens");
  }
  session_.recorder().Emit(RecordId::kFlowTable, {id, table.first_token, EncodeFlowNodes(nodes)});
  if (attribute != nullptr) session_.classes().SetCode(id, std::move(described));
  const std::lock_guard lock(mutex_);
  tables_[id] = std::make_shared<const StepTable>(std::move(table));
}

std::shared_ptr<const StepTable> StepTables::Find(MethodId method) {
  const std::lock_guard lock(mutex_);
  const auto found = tables_.find(method);
  return found == tables_.end() ? nullptr : found->second;
}

}  // namespace startrail
