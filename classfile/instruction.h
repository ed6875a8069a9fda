// Decodes the bytecode of one method.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "classfile/opcodes.h"

namespace startrail {

using JumpTargets = absl::InlinedVector<uint16_t, 8>;

struct Instruction {
  uint16_t offset = 0;
  Opcode opcode = Opcode::kNop;  // never kWide
  bool wide = false;
  uint16_t index = 0;  // the constant or the local that it names, if any
  std::string_view bytes;
  // Where it can jump, as indexes of instructions. A switch's default comes first.
  JumpTargets targets;

  OpcodeKind kind() const { return Describe(opcode).kind; }
  // As javap prints it.
  std::string Mnemonic() const;
  // Whether the next instruction can run straight after it.
  bool FallsThrough() const { return kind() < OpcodeKind::kGoto; }
};

absl::StatusOr<std::vector<Instruction>> DecodeInstructions(std::string_view bytecode);

// The index of the instruction at `offset`, or -1.
int IndexAt(const std::vector<Instruction>& instructions, int64_t offset);

// The bytes between a switch's opcode at `offset` and its table.
constexpr size_t SwitchPadding(size_t offset) { return 3 - offset % 4; }

}  // namespace startrail
