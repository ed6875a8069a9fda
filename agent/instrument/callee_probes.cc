#include "agent/instrument/callee_probes.h"

#include <span>

#include "agent/core/allocation_sites.h"

namespace startrail {

void CalleeProbes::Before(size_t index) {
  const Instruction& call = body_.code.instructions[index];
  const ClassFile& file = *body_.file;
  const MemberRef member = file.pool.Member(call.index);
  const bool links = IsLinkCall(member);
  if (links && !selection_.calls &&
      (!selection_.allocations || AllocationAt(file, call) != Allocation::kLinkedClone))
    return;
  callee_ = links ? &linked_ : selection_.calls ? find_(file, call.opcode, member) : nullptr;
  if (callee_ == nullptr) return;
  const MethodDescriptor arguments = ParseMethodDescriptor(member.descriptor).value();
  const bool is_static =
      links ? member.name == "linkToStatic" : call.opcode == Opcode::kInvokestatic;
  const bool records_entry = selection_.calls && (!callee_->instant || callee_->slow);
  token_local_.reset();
  if (links) {
    ChooseLinked(member, arguments);
  } else if (callee_->needs != kNoTrait || (records_entry && !is_static)) {
    Choose(call.opcode, arguments);
  }
  if (!records_entry) return;
  // Else the loader, when it is first asked for the class, would seem to be called by the callee.
  if (is_static && !links) out_.ResolveClass(file.pool.OwnerIndex(call.index));
  if (!callee_->slow) return Record(kEntryNode);
  const auto report = [&] {
    PushToken();
    out_.Report(Report::kCalleeEntry, call.offset, /*at_position=*/false);
  };
  // A link call is static, and has the receiver as its first argument.
  if (!is_static)
    return out_.WithCopyUnder(std::span(arguments.parameters).subspan(links ? 1 : 0), report);
  out_.Op(Opcode::kAconstNull);
  report();
}

void CalleeProbes::Choose(Opcode opcode, const MethodDescriptor& arguments) {
  const uint32_t local =
      out_.ScratchLocals(arguments.parameter_slots + 1) + arguments.parameter_slots;
  token_local_ = local;
  const auto choose = [&](ProbeCall test) {
    out_.PushInt(callee_->needs);
    out_.PushInt(static_cast<int32_t>(callee_->first_token));
    out_.Call(test);
    out_.Store(SlotType::kInt, local);
  };
  if (opcode == Opcode::kInvokespecial && callee_->needs != kNoTrait) {
    out_.PushClass(body_.file->super_class);
    choose(ProbeCall::kIfInherits);
  } else {
    out_.WithCopyUnder(arguments.parameters, [&] { choose(ProbeCall::kIfReaches); });
  }
}

void CalleeProbes::ChooseLinked(const MemberRef& link, const MethodDescriptor& arguments) {
  const uint32_t local =
      out_.ScratchLocals(arguments.parameter_slots + 1) + arguments.parameter_slots;
  token_local_ = local;
  out_.Op(Opcode::kDup);
  out_.Op(Opcode::kDup);  // member, member, member
  out_.GetField(kLinkedCalleeField);
  out_.Call(ProbeCall::kLinked);  // member, callee
  out_.Store(SlotType::kInt, local);
  if (link.name == "linkToStatic") return;
  out_.WithCopyUnder(std::span(arguments.parameters).subspan(1), [&] {
    out_.Load(SlotType::kInt, local);
    out_.PushInt(link.name == "linkToSpecial" ? 0 : 1);  // receiver, callee, dispatches
    out_.Call(ProbeCall::kIfLinkedOn);
    out_.Store(SlotType::kInt, local);
  });
}

void CalleeProbes::IfLinkedClone() {
  PushToken();
  out_.Call(ProbeCall::kIfLinkedClone);
}

void CalleeProbes::After() {
  if (!selection_.calls) callee_ = nullptr;
  if (callee_ == nullptr) return;
  if (callee_->slow) {
    out_.Op(Opcode::kAconstNull);
    PushToken();
    out_.Report(Report::kCalleeExit, 0, /*at_position=*/false);
  } else {
    Record(callee_->instant ? kWholeCallNode : kReturnNode);
  }
  callee_ = nullptr;
}

void CalleeProbes::PushToken() {
  if (token_local_) return out_.Load(SlotType::kInt, *token_local_);
  out_.PushInt(static_cast<int32_t>(callee_->first_token));
}

void CalleeProbes::Record(Token node) {
  if (token_local_) PushToken();
  out_.PushInt(static_cast<int32_t>(token_local_ ? node : callee_->first_token + node));
  out_.Call(token_local_ ? ProbeCall::kPathIf : ProbeCall::kPath);
}

}  // namespace startrail
