#include "agent/probes/callee_probes.h"

namespace startrail {

void CalleeProbes::Before(size_t index) {
  const Instruction& call = body_.code.instructions[index];
  const ClassFile& file = *body_.file;
  const MemberRef member = file.pool.Member(call.index);
  callee_ = find_(file, call.opcode, member);
  if (callee_ == nullptr) return;
  const MethodDescriptor arguments = ParseMethodDescriptor(member.descriptor).value();
  const bool is_static = call.opcode == Opcode::kInvokestatic;
  const bool records_entry = !callee_->instant || callee_->slow;

  token_local_.reset();
  if (callee_->needs != kNoTrait || (records_entry && !is_static)) {
    token_local_ = out_.ScratchLocals(arguments.parameter_slots + 1) + arguments.parameter_slots;
    const auto choose = [&](ProbeCall test) {
      out_.PushInt(callee_->needs);
      out_.PushInt(static_cast<int32_t>(callee_->first_token));
      out_.Call(test);
      out_.Store(SlotType::kInt, *token_local_);
    };
    if (call.opcode == Opcode::kInvokespecial && callee_->needs != kNoTrait) {
      out_.PushClass(file.super_class);
      choose(ProbeCall::kIfInherits);
    } else {
      out_.WithCopyUnder(arguments.parameters, [&] { choose(ProbeCall::kIfReaches); });
    }
  }
  if (!records_entry) return;
  // Else the loader, when it is first asked for the class, would seem to be called by the callee.
  if (is_static) out_.ResolveClass(file.pool.OwnerIndex(call.index));
  if (!callee_->slow) return Record(kEntryNode);
  const auto report = [&] {
    PushToken();
    out_.Report(Report::kCalleeEntry, call.offset, /*at_position=*/false);
  };
  if (!is_static) return out_.WithCopyUnder(arguments.parameters, report);
  out_.Op(Opcode::kAconstNull);
  report();
}

void CalleeProbes::After() {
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
