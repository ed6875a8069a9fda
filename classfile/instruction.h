// Decodes the bytecode of one method.
#pragma once

#include <algorithm>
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
  bool Chooses() const { return kind() == OpcodeKind::kBranch || kind() == OpcodeKind::kSwitch; }
  // Whether the next instruction can run straight after it.
  bool FallsThrough() const { return kind() < OpcodeKind::kGoto; }
};

absl::StatusOr<std::vector<Instruction>> DecodeInstructions(std::string_view bytecode);

// The index of the instruction at `offset`, or -1.
int IndexAt(const std::vector<Instruction>& instructions, int64_t offset);

// The bytes between a switch's opcode at `offset` and its table.
constexpr size_t SwitchPadding(size_t offset) { return 3 - offset % 4; }

// The keys that a switch has targets for.
struct SwitchTable {
  SwitchTable() = default;
  explicit SwitchTable(const Instruction& instruction);

  // The number of keys if it is none of them.
  size_t IndexOf(int32_t key) const { return std::ranges::find(keys, key) - keys.begin(); }

  int32_t low = 0;  // these two are of a tableswitch
  int32_t high = 0;
  std::vector<int32_t> keys;  // of a lookupswitch
};

}  // namespace startrail
