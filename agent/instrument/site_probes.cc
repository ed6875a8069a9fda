#include "agent/instrument/site_probes.h"

#include <array>

namespace startrail {
namespace {

// Without paths, the replay must still learn when a constructor is in a call that no handler can
// cover. Object's constructor does not throw.
bool MarksSuperCall(const MethodBody& body, const ProbeSelection& selection, size_t index) {
  return selection.calls && !selection.instructions && body.facts[index].initializes_this &&
         body.file->pool.Member(body.code.instructions[index].index).owner != "java/lang/Object";
}

bool Notifies(const ProbeSelection& selection, const MemberRef& callee) {
  // These are final in Object, so no other instance method has their names.
  return selection.notifies && callee.descriptor == "()V" &&
         (callee.name == "notify" || callee.name == "notifyAll");
}

bool Parks(const MethodBody& body, const ProbeSelection& selection, const MemberRef& callee) {
  return selection.parks && body.file->name() == "java/util/concurrent/locks/LockSupport" &&
         callee.owner != body.file->name() && callee.name.starts_with("park");
}

}  // namespace

bool SiteProbes::ReportsAfterCall(const MethodBody& body, const ProbeSelection& selection,
                                  size_t index) {
  const Instruction& call = body.code.instructions[index];
  const MemberRef callee = body.file->pool.Member(call.index);
  return Notifies(selection, callee) || Parks(body, selection, callee) ||
         (selection.allocations && AllocationAt(*body.file, call) != Allocation::kNone);
}

std::vector<Token> SiteProbes::AddNodes(const MethodBody& body, const ProbeSelection& selection,
                                        PathPlan& plan) {
  std::vector<Token> own_nodes(body.code.instructions.size());
  for (size_t i = 0; i < own_nodes.size(); ++i) {
    const Instruction& instruction = body.code.instructions[i];
    if (instruction.kind() != OpcodeKind::kInvoke && instruction.kind() != OpcodeKind::kAllocation)
      continue;
    FlowNode node{0, instruction.offset};
    if (MarksSuperCall(body, selection, i)) node.flags = FlowNode::kUnguardedCall;
    if (selection.allocations && !selection.allocation_ids &&
        (!selection.instructions || instruction.kind() == OpcodeKind::kInvoke)) {
      const Allocation allocation = AllocationAt(*body.file, instruction);
      if (allocation != Allocation::kNone && allocation != Allocation::kArrays) {
        node.operands =
            allocation == Allocation::kInstance ? Operands::kInstance : Operands::kArray;
      }
    }
    if (node.flags == 0 && node.operands == Operands::kNone) continue;
    own_nodes[i] = plan.nodes.size();
    plan.nodes.push_back(node);
  }
  return own_nodes;
}

void SiteProbes::Before(size_t index, bool is_implied) {
  const Instruction& instruction = body_.code.instructions[index];
  if (selection_.instructions && points_[index].role == ProbePoint::kRecordsBefore)
    RecordPath(index, is_implied);
  if (instruction.kind() == OpcodeKind::kInvoke) {
    BeforeCall(index);
  } else if (instruction.kind() == OpcodeKind::kField) {
    if (selection_.fields) BeforeField(index);
  } else if (instruction.kind() == OpcodeKind::kArrayLoad ||
             instruction.kind() == OpcodeKind::kArrayStore) {
    if (selection_.arrays) BeforeArray(instruction);
  } else if (instruction.opcode == Opcode::kMonitorenter) {
    if (selection_.monitors) out_.Op(Opcode::kDup);
  } else if (instruction.opcode == Opcode::kMonitorexit) {
    if (selection_.monitors || selection_.contended_exits) BeforeMonitorExit(index);
  }
}

void SiteProbes::After(size_t index) {
  const Instruction& instruction = body_.code.instructions[index];
  if (instruction.opcode == Opcode::kMonitorenter && selection_.monitors) {
    out_.ReportMonitorEnter(instruction.offset);
  }
  if (instruction.kind() == OpcodeKind::kInvoke) {
    AfterCall(index);
  } else if (instruction.kind() != OpcodeKind::kAllocation) {
    return;
  }
  if (selection_.allocations) AfterAllocation(index, AllocationAt(*body_.file, instruction));
}

void SiteProbes::RecordPath(size_t index, bool is_implied) {
  const Instruction& instruction = body_.code.instructions[index];
  switch (points_[index].operands) {
    case Operands::kCallReceiver: {
      const std::string_view descriptor = body_.file->pool.Member(instruction.index).descriptor;
      return out_.WithCopyUnder(ParseMethodDescriptor(descriptor).value().parameters, [&] {
        is_implied ? out_.Call(ProbeCall::kReceiver)
                   : out_.CallAtPosition(ProbeCall::kWithReceiver);
      });
    }
    case Operands::kOutcome:
      return RecordOutcome(instruction.opcode);
    case Operands::kSwitchKey:
      out_.Op(Opcode::kDup);
      return out_.CallAtPosition(ProbeCall::kSwitchKey);
    default:
      if (!is_implied) out_.CallAtPosition(ProbeCall::kPath);
  }
}

// The probe repeats the comparison, as the branch's two ways may lead to the same place.
void SiteProbes::RecordOutcome(Opcode opcode) {
  // For eq, ne, lt, ge, gt and le: bits for less, equal and greater.
  constexpr std::array kTakenWhen = {0b010, 0b101, 0b001, 0b110, 0b100, 0b011};
  const bool references = opcode >= Opcode::kIfAcmpeq;
  if (Describe(opcode).pops == 2) {
    out_.Op(Opcode::kDup2);
  } else {
    out_.Op(Opcode::kDup);
    out_.Op(references ? Opcode::kAconstNull : Opcode::kIconst0);
  }
  const Opcode first = opcode >= Opcode::kIfnull ? Opcode::kIfnull : Opcode::kIfeq;
  out_.PushInt(kTakenWhen[(opcode - first) % kTakenWhen.size()]);
  out_.PushPosition(kEmptyNode);  // ..., left, right, bits, token
  out_.Call(references ? ProbeCall::kCompareReferences : ProbeCall::kCompareInts);
}

void SiteProbes::BeforeCall(size_t index) {
  const Instruction& instruction = body_.code.instructions[index];
  const MemberRef callee = body_.file->pool.Member(instruction.index);
  if (MarksSuperCall(body_, selection_, index)) {
    out_.PushToken(own_nodes_[index]);
    out_.Call(ProbeCall::kPath);
  }
  if (Parks(body_, selection_, callee))
    out_.ReportNothing(Report::kPark, instruction.offset, /*at_position=*/false);
  if ((Notifies(selection_, callee) && Describe(instruction.opcode).pops == 1) ||
      (selection_.allocations &&
       AllocationAt(*body_.file, instruction) == Allocation::kVirtualClone)) {
    out_.Op(Opcode::kDup);  // the receiver waits for the call to return
  }
  callees_.Before(index);
}

void SiteProbes::AfterCall(size_t index) {
  const Instruction& instruction = body_.code.instructions[index];
  const MemberRef callee = body_.file->pool.Member(instruction.index);
  callees_.After();
  if (MarksSuperCall(body_, selection_, index)) {
    out_.PushToken(kEmptyNode);
    out_.Call(ProbeCall::kPath);
  }
  if (Parks(body_, selection_, callee))
    out_.ReportNothing(Report::kParked, instruction.offset, /*at_position=*/false);
  if (Notifies(selection_, callee) && Describe(instruction.opcode).pops == 1) {
    out_.PushInt(callee.name == "notifyAll" ? 1 : 0);
    out_.Report(Report::kNotify, instruction.offset, /*at_position=*/false);
  }
}

void SiteProbes::AfterAllocation(size_t index, Allocation allocation) {
  if (allocation == Allocation::kNone) return;
  const Instruction& instruction = body_.code.instructions[index];
  const bool by_call = instruction.kind() == OpcodeKind::kInvoke;
  if (allocation == Allocation::kInstance) {
    out_.PushClass(instruction.index);  // uninitialised, class
  } else if (allocation == Allocation::kVirtualClone) {
    out_.Op(Opcode::kDupX1);          // result, receiver, result
    out_.Call(ProbeCall::kIfCloned);  // result, result or null
  } else {
    out_.Op(Opcode::kDup);  // result, result
  }
  if (allocation == Allocation::kLinkedClone) callees_.IfLinkedClone();
  if (allocation == Allocation::kSuperClone) {
    out_.PushClass(body_.file->super_class);
    out_.Call(ProbeCall::kIfSuperCloned);  // result, result or null
  }
  graph_.Allocated(index, allocation);
  if (allocation == Allocation::kArrays) {
    return out_.ReportObject(Report::kNewArrays, instruction.offset, !by_call);
  }
  if (selection_.allocation_ids && allocation == Allocation::kInstance) {
    out_.PushInt(0);
    return out_.Report(Report::kNewInstance, instruction.offset, /*at_position=*/true,
                       ProbeCall::kReportClass);
  }
  if (selection_.allocation_ids && allocation == Allocation::kArray) {
    out_.Op(Opcode::kDup);
    out_.Op(Opcode::kArraylength);  // array, array, length
    return out_.Report(Report::kNewArray, instruction.offset, !by_call);
  }
  if (selection_.allocation_ids) {
    return out_.ReportObject(Report::kNewObject, instruction.offset, !by_call);
  }
  ProbeCall call = by_call ? ProbeCall::kMade : ProbeCall::kInstance;
  if (allocation == Allocation::kArray) {
    out_.Op(Opcode::kDup);
    out_.Op(Opcode::kArraylength);  // array, array, length
    call = ProbeCall::kArray;
  }
  if (own_nodes_[index] != 0) {
    out_.PushToken(own_nodes_[index]);
  } else {
    out_.PushPosition(kEmptyNode);
  }
  out_.Call(call);
}

void SiteProbes::BeforeField(size_t index) {
  const Instruction& instruction = body_.code.instructions[index];
  const bool writes =
      instruction.opcode == Opcode::kPutfield || instruction.opcode == Opcode::kPutstatic;
  const auto report = [&](bool has_object) {
    if (!has_object) out_.Op(Opcode::kAconstNull);
    out_.PushInt(has_object ? 0 : 1);
    out_.Report(writes ? Report::kFieldWrite : Report::kFieldRead, instruction.offset,
                /*at_position=*/true);
  };
  // The verifier lets no method see an object before its super() call.
  if (Describe(instruction.opcode).pops == 0 || body_.facts[index].on_uninitialized) {
    return report(false);
  }
  const std::array value = {body_.file->pool.Member(instruction.index).descriptor};
  out_.WithCopyUnder(std::span(value).first(writes ? 1 : 0), [&] { report(true); });
}

void SiteProbes::BeforeArray(const Instruction& instruction) {
  const bool writes = instruction.kind() == OpcodeKind::kArrayStore;
  constexpr std::array kElements = {SlotType::kInt,    SlotType::kLong,   SlotType::kFloat,
                                    SlotType::kDouble, SlotType::kObject, SlotType::kInt,
                                    SlotType::kInt,    SlotType::kInt};
  const SlotType::Tag element = kElements[writes ? instruction.opcode - Opcode::kIastore : 0];
  const uint32_t local = out_.ScratchLocals(writes ? 2 : 0);
  if (writes) out_.Store(element, local);
  out_.Op(Opcode::kDup2);  // array, index, array, index
  out_.Report(writes ? Report::kArrayWrite : Report::kArrayRead, instruction.offset,
              /*at_position=*/true);
  if (writes) out_.Load(element, local);
  if (element == SlotType::kObject) out_.ClearLocal(local);
}

void SiteProbes::MonitorExit(uint16_t offset, bool at_position) {
  out_.PushInt(1);
  out_.Report(Report::kMonitorExit, offset, at_position,
              selection_.monitors ? ProbeCall::kMonitor : ProbeCall::kReportIfContended);
}

void SiteProbes::BeforeMonitorExit(size_t index) {
  const uint16_t offset = body_.code.instructions[index].offset;
  if (body_.facts[index].stack_depth != 1) {
    out_.Op(Opcode::kDup);
    return MonitorExit(offset, /*at_position=*/true);
  }
  // The handler that unlocks covers itself, so an overflow here would repeat for ever.
  out_.GuardHolding(index, [&](uint32_t local) {
    out_.Load(SlotType::kObject, local);
    MonitorExit(offset, /*at_position=*/true);
  });
}

}  // namespace startrail
