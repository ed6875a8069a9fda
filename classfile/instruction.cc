#include "classfile/instruction.h"

#include "absl/strings/str_cat.h"
#include "classfile/bytes.h"

namespace startrail {
namespace {

absl::Status Malformed(size_t offset, std::string_view problem) {
  return absl::InvalidArgumentError(
      absl::StrCat("the instruction at offset ", offset, " ", std::string(problem)));
}

bool NamesLocal(Opcode opcode) {
  const OpcodeInfo& info = Describe(opcode);
  return info.kind == OpcodeKind::kLoad || info.kind == OpcodeKind::kStore ||
         opcode == Opcode::kRet || opcode == Opcode::kIinc;
}

// An instruction, and an offset that it goes to.
using Jumps = absl::InlinedVector<std::pair<uint32_t, int64_t>, 32>;

template <typename AddJump>
void ReadSwitch(ByteReader& in, const Instruction& instruction, const AddJump& add_jump) {
  in.Take(SwitchPadding(instruction.offset));
  add_jump(in.S4());
  const bool table = instruction.opcode == Opcode::kTableswitch;
  int64_t cases = in.S4();
  if (table) cases = in.S4() - cases + 1;
  if (cases < (table ? 1 : 0)) in.Take(in.rest().size() + 1);
  for (; cases > 0 && in.ok(); --cases) {
    if (!table) in.S4();
    add_jump(in.S4());
  }
}

// Reads what follows the opcode. `add_jump` gets each of the instruction's jumps, in bytes.
template <typename AddJump>
void ReadOperands(ByteReader& in, Instruction& instruction, const AddJump& add_jump) {
  using enum OpcodeKind;
  const OpcodeInfo& info = Describe(instruction.opcode);
  if (info.kind == kSwitch) return ReadSwitch(in, instruction, add_jump);
  const size_t size = (info.length - 1U) << (instruction.wide ? 1 : 0);
  ByteReader operands(in.Take(size));
  if (info.kind == kBranch || info.kind == kGoto || info.kind == kJsr) {
    add_jump(size == 2 ? static_cast<int16_t>(operands.U2()) : operands.S4());
  } else if (size == 0 && NamesLocal(instruction.opcode)) {
    const Opcode first = info.kind == kLoad ? Opcode::kIload0 : Opcode::kIstore0;
    instruction.index = (instruction.opcode - first) % 4;
  } else if (size > 0) {
    const bool one_byte = !instruction.wide && (size == 1 || instruction.opcode == Opcode::kIinc);
    instruction.index = one_byte ? operands.U1() : operands.U2();
  }
}

}  // namespace

std::string Instruction::Mnemonic() const {
  return std::string(Describe(opcode).mnemonic) + (wide ? "_w" : "");
}

int IndexAt(const std::vector<Instruction>& instructions, int64_t offset) {
  const auto found = std::ranges::lower_bound(instructions, offset, {}, &Instruction::offset);
  if (found == instructions.end() || found->offset != offset) return -1;
  return static_cast<int>(found - instructions.begin());
}

absl::StatusOr<std::vector<Instruction>> DecodeInstructions(std::string_view bytecode) {
  if (bytecode.empty() || bytecode.size() > kMaxU2) {
    return absl::InvalidArgumentError("the code is empty or longer than 65,535 bytes");
  }
  std::vector<Instruction> instructions;
  instructions.reserve(bytecode.size() * 2 / 3 + 2);
  Jumps jumps;
  for (ByteReader in(bytecode); !in.rest().empty();) {
    Instruction& instruction = instructions.emplace_back();
    const size_t offset = instruction.offset = bytecode.size() - in.rest().size();
    uint8_t byte = in.U1();
    instruction.wide = byte == static_cast<uint8_t>(Opcode::kWide);
    if (instruction.wide) byte = in.U1();
    instruction.opcode = static_cast<Opcode>(byte);
    if (byte >= kOpcodeCount || (instruction.wide && (!NamesLocal(instruction.opcode) ||
                                                      Describe(instruction.opcode).length == 1))) {
      return Malformed(offset, "has an unknown opcode");
    }
    ReadOperands(in, instruction, [&](int32_t jump) {
      jumps.emplace_back(instructions.size() - 1, static_cast<int64_t>(offset) + jump);
    });
    if (!in.ok()) return Malformed(offset, "runs past the end of the code");
    instruction.bytes = bytecode.substr(offset, bytecode.size() - in.rest().size() - offset);
  }
  for (const auto& [from, offset] : jumps) {
    const int target = IndexAt(instructions, offset);
    if (target < 0) return Malformed(instructions[from].offset, "jumps to no instruction");
    instructions[from].targets.push_back(target);
  }
  return instructions;
}

SwitchTable::SwitchTable(const Instruction& instruction) {
  ByteReader table(instruction.bytes);
  table.Take(1 + SwitchPadding(instruction.offset));
  table.S4();  // the default
  if (instruction.opcode == Opcode::kTableswitch) {
    low = table.S4();
    high = table.S4();
    return;
  }
  keys.resize(table.U4());
  for (int32_t& key : keys) {
    key = table.S4();
    table.S4();  // where it jumps
  }
}

}  // namespace startrail
