#include "agent/instrument/frame_probes.h"

#include <algorithm>

#include "agent/instrument/value_probes.h"

namespace startrail {
namespace {

// Whatever is reported at the entry must find the frame on the replay's stack.
bool ReportsAtEntry(const ProbeSelection& selection, const ProbeDuties& duties) {
  return selection.entry_receivers || selection.entry_objects || selection.monitors ||
         selection.clock || duties.dumps_heap || duties.watched != 0 || duties.can_be_popped ||
         duties.records_values;
}

bool HasLoop(const Code& code) {
  for (size_t i = 0; i < code.instructions.size(); ++i) {
    if (std::ranges::any_of(code.instructions[i].targets, [&](size_t to) { return to <= i; })) {
      return true;
    }
  }
  return false;
}

}  // namespace

bool FrameProbes::RecordsEntry(const ProbeSelection& selection, const ProbeDuties& duties) {
  return selection.calls && (!selection.instructions || ReportsAtEntry(selection, duties));
}

FrameProbes::Nodes FrameProbes::AddNodes(const MethodBody& body, const ProbeSelection& selection,
                                         const ProbeDuties& duties, bool can_throw,
                                         PathPlan& plan) {
  if (!RecordsEntry(selection, duties)) return {};
  const auto add = [&](const FlowNode& node) {
    plan.nodes.push_back(node);
    return static_cast<Token>(plan.nodes.size() - 1);
  };
  if (selection.entry_receivers) {
    return {add({.flags = FlowNode::kEnters, .operands = Operands::kEntryReceiver})};
  }
  // Nothing can come between its entry and its return, so one token serves for both.
  if (!ReportsAtEntry(selection, duties) && !can_throw && body.code.handlers.empty() &&
      !HasLoop(body.code)) {
    return {std::nullopt, add({.flags = FlowNode::kEnters | FlowNode::kLeaves})};
  }
  return {kEntryNode};
}

bool FrameProbes::WatchesLock() const {
  return (selection_.monitors || selection_.contended_exits) &&
         (body_.method->access_flags & kAccSynchronized) != 0 && !body_.name().starts_with('<');
}

// Frames of a class's older versions go on running, and the length of a frame's code tells which it
// is. The JVM would change that if it had to widen an ldc, as it gives a redefined class's
// constants new places.
void FrameProbes::MarkVersion() {
  constexpr uint32_t kDistinctVersions = 64;
  constexpr uint32_t kSwitchAlignment = 4;
  out_.UseWideConstants();
  for (uint32_t i = 0; i < duties_.version % kDistinctVersions * kSwitchAlignment; ++i)
    out_.Op(Opcode::kNop);
}

void FrameProbes::Enter() {
  if (duties_.version != 0) MarkVersion();
  if (duties_.answers_for_probes || duties_.admits_probes) AnswerForProbes();
  if (duties_.opens_window) out_.Call(ProbeCall::kOpenWindow);
  if (duties_.catches_up) out_.Call(ProbeCall::kCatchUp);
  if (duties_.interrupts_unwinding && selection_.calls) {
    out_.PushToken(kEmptyNode);
    out_.Call(ProbeCall::kReached);
  }
  tasks_.Enter();
  if (duties_.hash_seed) {
    out_.Op(Opcode::kAconstNull);
    out_.PushInt(*duties_.hash_seed);
    out_.Report(Report::kTest, 0, /*at_position=*/false);
  }
  if (duties_.watched != 0) {
    out_.Op(Opcode::kAconstNull);
    out_.PushInt(duties_.watched);
    out_.Report(Report::kWatchedCall, 0, /*at_position=*/false);
  }
  if (selection_.clock) out_.ReportNothing(Report::kClock, 0, /*at_position=*/false);
  if (nodes_.entry) {
    if (selection_.entry_receivers) PushReceiverOrNull();
    out_.PushToken(*nodes_.entry);
    out_.Call(selection_.entry_receivers ? ProbeCall::kWithReceiver : ProbeCall::kPath);
    entered_ = out_.Here();
  }
  AfterWatchedEdge();
  if (RecordsValues())
    WriteValueProbes(body_.descriptor.parameters, body_.is_static() ? 0 : 1, false, out_);
  if (selection_.entry_objects) {
    PushReceiverOrNull();
    out_.ReportObject(Report::kEntry, 0, /*at_position=*/false);
  }
  graph_.Enter();
  if (duties_.names_object || duties_.mounts) out_.Load(SlotType::kObject, 0);
  if (duties_.names_object) out_.ReportObject(Report::kConstructing, 0, /*at_position=*/false);
  if (duties_.mounts) out_.Call(ProbeCall::kMounting);
  if (WatchesLock()) {
    // Local 0 may be put to other uses before the method ends.
    lock_local_ = out_.AddLocal(SlotType::Object("java/lang/Object"));
    if (body_.is_static() && out_.HasClassConstants()) {
      out_.PushClass(body_.file->this_class);
    } else {
      PushReceiverOrNull();
    }
    out_.Store(SlotType::kObject, lock_local_);
    if (selection_.monitors) {
      out_.Load(SlotType::kObject, lock_local_);
      out_.ReportMonitorEnter(0);
    }
  }
  if (duties_.dumps_heap) out_.ReportNothing(Report::kDumpHeap, 0, /*at_position=*/false);
  if (duties_.mutes) {
    limit_local_ = out_.AddLocal({SlotType::kLong});
    out_.Call(ProbeCall::kMute);
    out_.Store(SlotType::kLong, limit_local_);
  }
  if (duties_.counts_locks) {
    locks_local_ = out_.AddLocal({SlotType::kInt});
    out_.ReserveStack(1);
    out_.PushInt(0);
    out_.Store(SlotType::kInt, locks_local_);
  }
  if (NotesOffsets()) {
    offset_local_ = out_.AddLocal({SlotType::kInt});
    NoteOffset(0);
  }
}

// Linking a probe makes the JVM ask the class's loader. The answer comes before any of the loader's
// own code, so the program cannot see the question.
void FrameProbes::AnswerForProbes() {
  const Label other = out_.NewLabel();
  StackFrame frame = body_.entry;
  out_.Load(SlotType::kObject, 1);
  if (duties_.answers_for_probes) {
    out_.Call(ProbeCall::kOwnClass);  // class or null
    out_.Op(Opcode::kDup);
    out_.Jump(Opcode::kIfnull, other);
    out_.Op(Opcode::kAreturn);
    frame.stack = {SlotType::Object("java/lang/Class")};
  } else {
    out_.Call(ProbeCall::kIsOwnClass);
    out_.Jump(Opcode::kIfeq, other);
    out_.Op(Opcode::kReturn);
  }
  out_.Bind(other);
  out_.DeclareFrame(frame);
  if (!frame.stack.empty()) out_.Op(Opcode::kPop);
}

void FrameProbes::PushReceiverOrNull() {
  if (body_.is_static() || body_.name().starts_with('<')) return out_.Op(Opcode::kAconstNull);
  out_.Load(SlotType::kObject, 0);
}

void FrameProbes::AfterWatchedEdge() {
  if (duties_.watched != 0) out_.ReportNothing(Report::kWatched, 0, /*at_position=*/false);
}

void FrameProbes::NoteOffset(size_t index) {
  if (!NotesOffsets()) return;
  out_.ReserveStack(2);
  out_.PushInt(static_cast<int16_t>(body_.code.instructions[index].offset));
  out_.Store(SlotType::kInt, offset_local_);
}

bool FrameProbes::Calls(size_t index, std::string_view name) const {
  const Instruction& instruction = body_.code.instructions[index];
  return instruction.kind() == OpcodeKind::kInvoke &&
         instruction.opcode != Opcode::kInvokedynamic &&
         body_.file->pool.Member(instruction.index).name == name;
}

bool FrameProbes::EntersContinuation(size_t index) const {
  return duties_.switches_stacks && Calls(index, "enterSpecial");
}

void FrameProbes::Before(size_t index) {
  tasks_.Before(index);
  if (EntersContinuation(index)) out_.Call(ProbeCall::kEnteringContinuation);
}

// G1 takes no more frames than fill half a region, and traced ones get there sooner. The thread
// then waits on its carrier, as it does under a native frame.
void FrameProbes::YieldOrPin(size_t index) {
  constexpr std::string_view kOverflow = "java/lang/StackOverflowError";
  constexpr int32_t kPinnedByNativeFrame = 3;
  StackFrame frame = out_.FrameAt(index);
  const Label start = out_.Here();
  out_.Copy(index);
  const Label end = out_.Here();
  const Label done = out_.NewLabel();
  out_.Jump(Opcode::kGoto, done);
  out_.Catch(start, end, out_.Here(), kOverflow);
  frame.stack = {SlotType::Object(kOverflow)};
  out_.DeclareFrame(frame);
  out_.Op(Opcode::kPop);
  out_.PushInt(kPinnedByNativeFrame);
  out_.Bind(done);
  frame.stack = {SlotType{SlotType::kInt}};
  out_.DeclareFrame(frame);
}

void FrameProbes::Copy(size_t index) {
  if (duties_.yields && body_.facts[index].stack_depth == 0 && Calls(index, "doYield"))
    return YieldOrPin(index);
  if (!duties_.shows_transitions || !Calls(index, "notifyJvmtiHideFrames")) return out_.Copy(index);
  // On JDK 20 to 23, a virtual thread has the JVM hide all events while it works as its carrier, so
  // that a debugger does not stop it there. The classes that load meanwhile would get no probes.
  const bool is_static = body_.code.instructions[index].opcode == Opcode::kInvokestatic;
  out_.Replace(index, is_static ? Opcode::kPop : Opcode::kPop2);
}

void FrameProbes::After(size_t index) {
  const Opcode opcode = body_.code.instructions[index].opcode;
  if (duties_.counts_locks && (opcode == Opcode::kMonitorenter || opcode == Opcode::kMonitorexit)) {
    out_.Increment(locks_local_, opcode == Opcode::kMonitorenter ? 1 : -1);
  }
  if (duties_.renames && opcode == Opcode::kPutfield) {
    out_.Load(SlotType::kObject, 0);
    out_.ReportObject(Report::kRenamed, 0, /*at_position=*/false);
  }
  tasks_.After(index);
  if (duties_.pins_salt && Calls(index, "nanoTime")) {
    constexpr int32_t kSaltSeed = 0x5eed5a17;
    out_.Op(Opcode::kPop2);
    out_.PushInt(kSaltSeed);
    out_.Op(Opcode::kI2l);
  }
  if (!EntersContinuation(index)) return;
  out_.Load(SlotType::kObject, 0);
  out_.Call(ProbeCall::kLeftContinuation);
}

void FrameProbes::PushOffset() {
  NotesOffsets() ? out_.Load(SlotType::kInt, offset_local_) : out_.PushInt(0);
}

void FrameProbes::ReportException(Report report, uint16_t offset) {
  PushOffset();
  out_.Report(report, offset, /*at_position=*/true);
}

void FrameProbes::ReportExceptionAndWord(int32_t handler) {
  out_.PushPosition(kEmptyNode);
  PushOffset();
  out_.PushInt(handler);
  out_.Call(ProbeCall::kException);
}

void FrameProbes::Catch(size_t index) {
  out_.HandlerEntry(index);
  if (!WatchesHandlers()) return out_.Op(Opcode::kNop);
  out_.GuardHolding(index, [&](uint32_t exception) {
    const uint16_t handler = body_.code.instructions[index].offset;
    graph_.Catch(exception);
    if (!selection_.calls && !selection_.exceptions) return;
    out_.Load(SlotType::kObject, exception);
    if (!selection_.exceptions) return out_.CallAtPosition(ProbeCall::kCaught);
    selection_.calls ? ReportExceptionAndWord(handler) : ReportException(Report::kCaught, handler);
  });
}

void FrameProbes::Leave(uint16_t offset, bool at_position) {
  tasks_.Leave();
  if (duties_.mutes) {
    out_.Load(SlotType::kLong, limit_local_);
    out_.Call(ProbeCall::kUnmute);
  }
  if (WatchesLock()) {
    out_.Load(SlotType::kObject, lock_local_);
    sites_.MonitorExit(offset, at_position);
  }
  if (selection_.clock) out_.ReportNothing(Report::kClock, offset, /*at_position=*/false);
}

void FrameProbes::Return(size_t index) {
  if (!selection_.calls && !WatchesLock() && !duties_.mutes && !tasks_.WatchesExits() &&
      !graph_.WatchesFrame())
    return;
  const Instruction& instruction = body_.code.instructions[index];
  const SlotType result = SlotType::OfDescriptor(body_.descriptor.result);
  // A method with handlers may just have recovered from an overflow, and must get to return.
  const bool guarded = !body_.code.handlers.empty();
  const bool holds_result = (guarded || RecordsValues()) && result.tag != SlotType::kTop;
  const uint32_t local = out_.ScratchLocals(holds_result ? SlotsOf(body_.descriptor.result) : 0);
  if (holds_result) out_.Store(result.tag, local);
  const Label start = out_.Here();
  if (holds_result && RecordsValues())
    WriteValueProbes({&body_.descriptor.result, 1}, local, /*is_result=*/true, out_);
  graph_.Return();
  Leave(instruction.offset, /*at_position=*/true);
  if (selection_.calls) {
    // With a lock left over the return throws, and a handler records that.
    if (duties_.counts_locks) out_.Load(SlotType::kInt, locks_local_);
    out_.CallAtPosition(duties_.counts_locks ? ProbeCall::kPathUnless : ProbeCall::kPath,
                        nodes_.exit);
  }
  AfterWatchedEdge();
  if (guarded) {
    if (!return_guard_) return_guard_ = out_.NewLabel();
    return_opcode_ = instruction.opcode;
    out_.CatchAny(start, out_.Here(), *return_guard_, /*inner=*/true);
  }
  if (holds_result) out_.Load(result.tag, local);
}

void FrameProbes::Unwind() {
  graph_.Unwind();
  const bool has_more_to_do =
      tasks_.WatchesExits() || duties_.mutes || WatchesLock() || selection_.clock;
  if (selection_.exceptions && selection_.calls && !has_more_to_do) {
    out_.Op(Opcode::kDup);
    ReportExceptionAndWord(-1);
    return AfterWatchedEdge();
  }
  if (selection_.implies_paths && has_more_to_do) {
    out_.Op(Opcode::kDup);
    out_.CallAtPosition(ProbeCall::kUnwinding);
  }
  if (selection_.exceptions) {
    out_.Op(Opcode::kDup);
    ReportException(Report::kUnwound, 0);
  }
  Leave(0, /*at_position=*/true);
  if (selection_.calls) {
    out_.Op(Opcode::kDup);
    out_.CallAtPosition(ProbeCall::kUnwound);
  }
  AfterWatchedEdge();
}

void FrameProbes::Finish() {
  if (!return_guard_) return;
  const SlotType result = SlotType::OfDescriptor(body_.descriptor.result);
  out_.Bind(*return_guard_);
  out_.GuardHandler({}, result);
  if (result.tag != SlotType::kTop) out_.Load(result.tag, out_.ScratchLocals(0));
  out_.Op(return_opcode_);
}

}  // namespace startrail
