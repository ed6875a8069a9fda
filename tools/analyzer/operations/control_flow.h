// Tests paths against the bytecode that they claim to run through.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tools/analyzer/model/program.h"

namespace startrail {

inline const char* FaultAtEnd(const Path& path, const Instruction& last) {
  if (path.returns() && last.kind() != OpcodeKind::kReturn) {
    return "a path leaves its method without a return instruction";
  }
  if (path.has_call_receiver() && last.opcode != Opcode::kInvokevirtual &&
      last.opcode != Opcode::kInvokeinterface) {
    return "a path has a receiver but ends with no virtual call";
  }
  if ((path.has_outcome() && last.kind() != OpcodeKind::kBranch) ||
      (path.has_switch_key() && last.kind() != OpcodeKind::kSwitch)) {
    return "a path has an outcome or a key but ends with no such branch";
  }
  return nullptr;
}

// Positions are indexes of instructions.
struct PathShape {
  const MethodCode* code = nullptr;  // null if the path is not in the trace's bytecode
  uint16_t first = 0;
  uint16_t last = 0;
  const char* fault = nullptr;  // why the bytecode does not allow the path, if it does not
  // The checker's latest findings: one more than an instruction that the path may follow, and a
  // class that is known.
  int follows = 0;
  ClassId known_class = ClassId::kNone;
};

// Whether instruction `to` can run straight after `from`, when that does not throw.
inline bool CanFollow(const Code& code, size_t from, size_t to) {
  const Instruction& instruction = code.instructions[from];
  if (to == from + 1 && instruction.FallsThrough()) return true;
  if (instruction.kind() == OpcodeKind::kRet) {
    return to > 0 && code.instructions[to - 1].kind() == OpcodeKind::kJsr;
  }
  return std::ranges::find(instruction.targets, to) != instruction.targets.end();
}

// Whether `handler` is where an exception from instruction `thrower` can go.
inline bool CanCatch(const Code& code, size_t thrower, size_t handler) {
  // HotSpot checks the stack once it has the lock, and throws as if from the next instruction.
  const size_t last =
      thrower + (code.instructions[thrower].opcode == Opcode::kMonitorenter ? 1 : 0);
  return std::ranges::any_of(code.handlers, [&](const ExceptionHandler& row) {
    return row.handler == handler && row.start <= last && thrower < row.end;
  });
}

// For a path that has instructions.
inline PathShape ShapeOf(const Program& program, Token token) {
  const Path& path = program.tables()[token];
  std::vector<const Instruction*> instructions;
  if (!program.Expand(token, instructions) || instructions.empty()) {
    return {.fault = "a path runs outside the bytecode in the trace"};
  }
  const MethodCode* code = program.CodeOf(path.method);
  const auto index = [&](const Instruction* instruction) {
    return static_cast<uint16_t>(instruction - code->instructions.data());
  };
  PathShape shape{code, index(instructions.front()), index(instructions.back()),
                  FaultAtEnd(path, *instructions.back())};
  for (size_t i = 1; i < instructions.size(); ++i) {
    if (!CanFollow(*code, index(instructions[i - 1]), index(instructions[i]))) {
      shape.fault = "a path takes a step that the bytecode does not have";
    }
  }
  return shape;
}

}  // namespace startrail
