#include "agent/instrument/lock_balance.h"

#include <algorithm>
#include <vector>

namespace startrail {
namespace {

int LocksTaken(const Instruction& instruction) {
  if (instruction.opcode == Opcode::kMonitorenter) return 1;
  return instruction.opcode == Opcode::kMonitorexit ? -1 : 0;
}

}  // namespace

bool MayReturnWithLocks(const MethodBody& body) {
  const std::vector<Instruction>& instructions = body.code.instructions;
  if (std::ranges::none_of(instructions, LocksTaken)) return false;
  constexpr int kNotReached = -1;
  std::vector<int> held(instructions.size(), kNotReached);
  std::vector<size_t> pending;
  bool balanced = true;
  const auto reach = [&](size_t index, int locks) {
    if (held[index] == kNotReached) {
      held[index] = locks;
      pending.push_back(index);
    }
    balanced &= locks >= 0 && held[index] == locks;
  };
  for (reach(0, 0); balanced && !pending.empty();) {
    const size_t index = pending.back();
    pending.pop_back();
    const Instruction& instruction = instructions[index];
    if (instruction.kind() == OpcodeKind::kJsr) return true;
    if (instruction.kind() == OpcodeKind::kReturn && held[index] != 0) return true;
    for (const ExceptionHandler& handler : body.code.handlers) {
      if (index < handler.start || index >= handler.end) continue;
      reach(handler.handler, held[index]);
      if (handler.catch_type == 0) break;
    }
    const int after = held[index] + LocksTaken(instruction);
    for (const size_t target : instruction.targets) reach(target, after);
    if (instruction.FallsThrough() && index + 1 < instructions.size()) reach(index + 1, after);
  }
  return !balanced;
}

}  // namespace startrail
