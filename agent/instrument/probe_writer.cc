#include "agent/instrument/probe_writer.h"

namespace startrail {
namespace {

// An object and a value, three constants, and one more slot to compute the last.
constexpr uint32_t kProbeStack = 8;
// Nearly every method has these probes, and its frames should grow no more than they must.
constexpr uint32_t kSmallProbeStack = 4;
constexpr uint16_t kFirstVersionWithClassConstants = 49;

// Compilers make the handlers that unlock, or run a finally block, cover their own start. C1 gives
// up on a method in which anything there can throw.
std::optional<size_t> HandlerThatCoversItself(const Code& code, size_t index) {
  for (const ExceptionHandler& handler : code.handlers) {
    if (index < handler.start || index >= handler.end) continue;
    if (handler.catch_type != 0 || handler.handler < handler.start || handler.handler > index)
      break;
    return handler.handler;
  }
  return std::nullopt;
}

}  // namespace

bool ChangesCurrentThread(const MethodBody& body) {
  return body.file->HasAnnotation(*body.method,
                                  "Ljdk/internal/vm/annotation/ChangesCurrentThread;");
}

ProbeWriter::ProbeWriter(const MethodBody& body, ConstantPool& pool, MethodId method,
                         Token first_token)
    : CodeEditor(body, pool),
      body_(body),
      pool_(pool),
      method_(method),
      first_token_(first_token),
      changes_thread_(ChangesCurrentThread(body)) {}

void ProbeWriter::Call(ProbeCall call) {
  if (changes_thread_ && call == ProbeCall::kPath) call = ProbeCall::kPathApart;
  if (changes_thread_ && call == ProbeCall::kWithReceiver) call = ProbeCall::kWithReceiverApart;
  const uint16_t constant =
      pool_.AddNumberedMember(static_cast<size_t>(call), ConstantTag::kMethodRef, MemberOf(call));
  const bool small = call == ProbeCall::kPath || call == ProbeCall::kUnwound;
  ReserveStack(small                           ? kSmallProbeStack
               : call == ProbeCall::kException ? kSmallProbeStack + 1
                                               : kProbeStack);
  Op(Opcode::kInvokestatic, constant);
}

void ProbeWriter::GetField(const MemberRef& field) {
  Op(Opcode::kGetfield,
     pool_.AddNumberedMember(kProbeCallCount + 1, ConstantTag::kFieldRef, field));
}

void ProbeWriter::TrackPosition(bool in_local, Token node) {
  tracks_position_ = true;
  if (in_local) position_local_ = AddLocal({SlotType::kInt});
  Apply({Move::kSet, static_cast<int32_t>(node)});
}

void ProbeWriter::MovePosition(Move move) {
  const std::optional<int32_t> before = known_;
  known_ = move.kind == Move::kSet ? std::optional(move.value) : std::nullopt;
  if (!position_local_) return;
  ReserveStack(3);
  const int32_t step = move.kind == Move::kSet ? move.value - before.value_or(0) : move.value;
  if (move.kind == Move::kSet && (!before || step != static_cast<int8_t>(step))) {
    PushToken(move.value);
    Store(SlotType::kInt, *position_local_);
  } else if (step != static_cast<int16_t>(step)) {
    Load(SlotType::kInt, *position_local_);
    PushInt(step);
    Op(Opcode::kIadd);
    Store(SlotType::kInt, *position_local_);
  } else if (step != 0) {
    Increment(*position_local_, static_cast<int16_t>(step));
  }
}

void ProbeWriter::PushPosition(Token otherwise) {
  if (position_local_) return Load(SlotType::kInt, *position_local_);
  PushToken(tracks_position_ ? known_.value_or(kEmptyNode) : otherwise);
}

void ProbeWriter::Report(startrail::Report report, uint16_t offset, bool at_position,
                         ProbeCall call) {
  if (at_position && tracks_position_) {
    PushPosition(kEmptyNode);
  } else {
    PushInt(0);
  }
  PushMethod();
  PushInt(PackReport(report, offset));
  Call(call);
}

void ProbeWriter::ReportObject(startrail::Report report, uint16_t offset, bool at_position) {
  PushInt(0);
  Report(report, offset, at_position);
}

void ProbeWriter::ReportMonitorEnter(uint16_t offset) {
  PushInt(0);
  Report(startrail::Report::kMonitorEnter, offset, /*at_position=*/false, ProbeCall::kMonitor);
}

void ProbeWriter::ReportNothing(startrail::Report report, uint16_t offset, bool at_position) {
  Op(Opcode::kAconstNull);
  ReportObject(report, offset, at_position);
}

bool ProbeWriter::HasClassConstants() const {
  return body_.file->major_version >= kFirstVersionWithClassConstants;
}

void ProbeWriter::PushClass(uint16_t constant) {
  if (HasClassConstants()) return LoadConstant(constant);
  PushInt(0);                        // 0
  Op(Opcode::kAnewarray, constant);  // array
  Call(ProbeCall::kElementClass);    // class
}

void ProbeWriter::ResolveClass(uint16_t constant) {
  if (!HasClassConstants()) return;
  LoadConstant(constant);
  Op(Opcode::kPop);
}

void ProbeWriter::Guard(size_t index, const SlotType& scratch, absl::FunctionRef<void()> probes) {
  const StackFrame frame = FrameAt(index);
  const Label start = Here();
  probes();
  const Label end = Here();
  const Label resume = NewLabel();
  Jump(Opcode::kGoto, resume);
  CatchAny(start, end, Here(), /*inner=*/true);
  GuardHandler(frame, scratch, HandlerThatCoversItself(body_.code, index));
  Bind(resume);
  DeclareFrame({frame.locals, {}}, scratch);
}

// Naming StackOverflowError would make the class's loader load it, so the handler takes anything.
// It lets Thread.stop's exception go on. An overflow comes out of passOn, or stops it running.
void ProbeWriter::GuardHandler(StackFrame frame, const SlotType& scratch,
                               std::optional<size_t> own_handler) {
  frame.stack = {SlotType::Object("java/lang/Throwable")};
  const Label start = Here();
  DeclareFrame(frame, scratch);  // exception
  Call(ProbeCall::kPassOn);      // exception
  const Label end = Here();
  if (own_handler) {
    Jump(Opcode::kGoto, TargetLabel(*own_handler));
  } else {
    Op(Opcode::kAthrow);
  }
  const Label overflow = Here();
  CatchAny(start, end, overflow, /*inner=*/true);
  DeclareFrame(frame, scratch);  // overflow
  PushInt(1);
  Op(Opcode::kPutstatic, pool_.AddNumberedMember(kProbeCallCount, ConstantTag::kFieldRef,
                                                 {kProbesClass, "overflowed", "Z"}));
  if (own_handler) {
    const Label noted = Here();
    const Label done = NewLabel();
    Jump(Opcode::kGoto, done);
    CatchAny(overflow, noted, Here(), /*inner=*/true);
    DeclareFrame(frame, scratch);
    Op(Opcode::kNop);  // C1 takes no jump to the start of a handler
    Bind(done);
    DeclareFrame(frame, scratch);
  }
  Op(Opcode::kPop);
}

void ProbeWriter::GuardHolding(size_t index, absl::FunctionRef<void(uint32_t local)> probes) {
  const uint32_t local = ScratchLocals(1);
  const StackFrame frame = FrameAt(index);
  Store(SlotType::kObject, local);
  Guard(index, frame.stack.empty() ? SlotType() : frame.stack.back(), [&] { probes(local); });
  Load(SlotType::kObject, local);
  ClearLocal(local);
}

void ProbeWriter::WithCopyUnder(std::span<const std::string_view> values,
                                absl::FunctionRef<void()> probe) {
  // The dup instructions reach under two slots. What lies higher waits in locals.
  size_t kept = 0;
  int depth = 0;
  while (kept < values.size() && depth + SlotsOf(values[kept]) <= 2)
    depth += SlotsOf(values[kept++]);
  uint32_t slots = 0;
  for (const std::string_view value : values.subspan(kept)) slots += SlotsOf(value);
  uint32_t local = ScratchLocals(slots) + slots;
  for (size_t i = values.size(); i-- > kept;) {
    Store(SlotType::OfDescriptor(values[i]).tag, local -= SlotsOf(values[i]));
  }
  if (depth == 0) {
    Op(Opcode::kDup);  // object, object
  } else if (depth == 1) {
    Op(Opcode::kDup2);  // object, a, object, a
    Op(Opcode::kPop);   // object, a, object
  } else {
    Op(Opcode::kDup2X1);  // a, b, object, a, b
    Op(Opcode::kPop2);    // a, b, object
    Op(Opcode::kDupX2);   // object, a, b, object
  }
  probe();
  for (const std::string_view value : values.subspan(kept)) {
    const SlotType::Tag type = SlotType::OfDescriptor(value).tag;
    Load(type, local);
    if (type == SlotType::kObject) ClearLocal(local);
    local += SlotsOf(value);
  }
}

void ProbeWriter::ClearLocal(uint32_t local) {
  Op(Opcode::kAconstNull);
  Store(SlotType::kObject, local);
}

}  // namespace startrail
