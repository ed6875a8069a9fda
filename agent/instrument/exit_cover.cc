#include "agent/instrument/exit_cover.h"

#include <utility>

namespace startrail {

void ExitCover::AtTarget(size_t index) {
  const int state = body_.facts[index].uninitialized_this;
  if (start_ || state == InstructionFacts::kInNoLocal) return;
  start_ = out_.Here();
  open_for_ = state;
}

void ExitCover::BeforeCopy(size_t index) {
  const Instruction& instruction = body_.code.instructions[index];
  const bool may_move_this =
      open_for_ != InstructionFacts::kInitialized && instruction.kind() == OpcodeKind::kStore;
  if (body_.facts[index].initializes_this || may_move_this) Close();
}

void ExitCover::AfterCopy(size_t index) {
  if (index + 1 == body_.facts.size() || body_.facts[index + 1].uninitialized_this != open_for_) {
    Close();
  }
}

void ExitCover::Close() {
  if (!start_) return;
  if (!handlers_.contains(open_for_)) handlers_[open_for_] = out_.NewLabel();
  out_.CatchAny(*std::exchange(start_, std::nullopt), out_.Here(), handlers_[open_for_],
                /*inner=*/false);
}

void ExitCover::Finish(absl::FunctionRef<void()> probes) {
  for (const auto& [state, handler] : handlers_) {
    StackFrame frame{{}, {SlotType::Object("java/lang/Throwable")}};
    if (state != InstructionFacts::kInitialized) {
      frame.locals.resize(state);
      frame.locals.push_back({SlotType::kUninitializedThis});
    }
    out_.Bind(handler);
    out_.DeclareFrame(frame);
    probes();
    out_.Op(Opcode::kAthrow);
  }
}

}  // namespace startrail
