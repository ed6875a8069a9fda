#include "agent/instrument/probe_points.h"

#include <algorithm>

namespace startrail {
namespace {

// A method's access to a field of its own class, on its own receiver, cannot fail.
bool IsSafeFieldAccess(const MethodBody& body, size_t index) {
  if (!body.facts[index].operates_on_this) return false;
  const ClassFile& file = *body.file;
  const Instruction& instruction = body.code.instructions[index];
  const MemberRef field = file.pool.Member(instruction.index);
  const bool may_be_final = instruction.opcode == Opcode::kGetfield || body.is_constructor();
  const uint16_t forbidden = may_be_final ? kAccStatic : kAccStatic | kAccFinal;
  return field.owner == file.name() && std::ranges::any_of(file.fields, [&](const Member& own) {
           return file.NameOf(own) == field.name && file.DescriptorOf(own) == field.descriptor &&
                  (own.access_flags & forbidden) == 0;
         });
}

bool IsNumber(ConstantTag tag) {
  return tag >= ConstantTag::kInteger && tag <= ConstantTag::kDouble;
}

ProbePoint ProbePointAtCall(const MethodBody& body, size_t index, const ProbeSelection& selection) {
  ProbePoint point{ProbePoint::kRecordsBefore, FlowNode::kCalls};
  if (body.facts[index].initializes_this) point.flags |= FlowNode::kUnguardedCall;
  const Opcode opcode = body.code.instructions[index].opcode;
  if (selection.call_receivers &&
      (opcode == Opcode::kInvokevirtual || opcode == Opcode::kInvokeinterface)) {
    point.operands = Operands::kCallReceiver;
  }
  return point;
}

ProbePoint ProbePointAt(const MethodBody& body, size_t index, const ProbeSelection& selection) {
  const Instruction& instruction = body.code.instructions[index];
  const auto may_throw = [](bool can) {
    return ProbePoint{can ? ProbePoint::kMayThrow : ProbePoint::kNone};
  };
  const auto with_operand = [](bool wanted, Operands operands) {
    return wanted ? ProbePoint{ProbePoint::kRecordsBefore, 0, operands} : ProbePoint{};
  };
  switch (instruction.kind()) {
    case OpcodeKind::kInvoke:
      return ProbePointAtCall(body, index, selection);
    case OpcodeKind::kReturn:
      return {ProbePoint::kRecordsBefore, FlowNode::kLeaves};
    case OpcodeKind::kBranch:
      return with_operand(selection.branch_outcomes, Operands::kOutcome);
    case OpcodeKind::kSwitch:
      return with_operand(selection.switch_keys, Operands::kSwitchKey);
    case OpcodeKind::kAllocation:
      if (!selection.allocations || selection.allocation_ids ||
          instruction.opcode == Opcode::kMultianewarray) {
        return {ProbePoint::kMayThrow};
      }
      return {ProbePoint::kRecordsAfter, 0,
              instruction.opcode == Opcode::kNew ? Operands::kInstance : Operands::kArray};
    case OpcodeKind::kChecked:
      // Like a call, taking a lock may never return.
      if (instruction.opcode == Opcode::kMonitorenter)
        return {ProbePoint::kRecordsBefore, FlowNode::kCalls};
      return {ProbePoint::kMayThrow};
    case OpcodeKind::kConstant:
      return may_throw(!IsNumber(body.file->pool.Tag(instruction.index)));
    case OpcodeKind::kField:
      return may_throw(selection.fields || !IsSafeFieldAccess(body, index));
    case OpcodeKind::kArrayLoad:
    case OpcodeKind::kArrayStore:
    case OpcodeKind::kThrow:
      return {ProbePoint::kMayThrow};
    default:
      return {};
  }
}

}  // namespace

std::vector<ProbePoint> FindProbePoints(const MethodBody& body, const ProbeSelection& selection) {
  std::vector<ProbePoint> points;
  points.reserve(body.code.instructions.size());
  for (size_t i = 0; i < body.code.instructions.size(); ++i) {
    ProbePoint& point = points.emplace_back(ProbePointAt(body, i, selection));
    point.has_one_path = selection.starts_paused && (point.flags & FlowNode::kCalls) != 0;
  }
  return points;
}

}  // namespace startrail
