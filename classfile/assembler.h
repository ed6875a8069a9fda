// Builds bytecode with labels, and widens the jumps that turn out too long.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "classfile/constant_pool.h"
#include "classfile/instruction.h"
#include "classfile/stack_map.h"

namespace startrail {

enum class Label : uint32_t {};

class Assembler {
 public:
  explicit Assembler(ConstantPool& pool) : pool_(pool) {}

  Label NewLabel();
  void Bind(Label label);
  Label Here();

  void Op(Opcode opcode) { PutU1(bytes_, static_cast<uint8_t>(opcode)); }
  void Op(Opcode opcode, uint16_t constant);
  void Raw(std::string_view bytes) { bytes_ += bytes; }
  // Needs two stack slots, as it computes the value if the pool has no room for it.
  void PushInt(int32_t value);
  void LoadConstant(uint16_t constant);
  void Load(SlotType::Tag type, uint32_t local);
  void Store(SlotType::Tag type, uint32_t local);
  void Increment(uint32_t local, int16_t amount);
  // A goto, a jsr or a conditional branch.
  void Jump(Opcode opcode, Label target);
  // A copy of a switch with new targets.
  void Switch(const Instruction& original, std::vector<Label> targets);

  // Fixes every offset. The result may be longer than a method can be.
  std::string Finish();
  uint32_t OffsetOf(Label label) const;
  // Whether a conditional branch that ends at the label became a jump around a goto_w.
  bool FollowsWidenedBranch(Label label) const;

 private:
  struct Position {
    uint32_t bytes = 0;  // fixed bytes before it
    uint32_t jumps = 0;  // jumps before it
  };
  struct PendingJump {
    uint32_t bytes;
    Opcode opcode;
    Label target;
    std::vector<Label> cases = {};
    std::string_view original_table = {};  // a switch's bytes after its default
    bool wide = false;
  };

  void Local(Opcode first, Opcode first_short, SlotType::Tag type, uint32_t local);
  bool LayOut();
  void WriteJump(const PendingJump& jump, std::string& out) const;

  ConstantPool& pool_;
  std::string bytes_;  // all but the jumps
  std::vector<PendingJump> jumps_;
  std::vector<Position> labels_;
  std::vector<uint32_t> jump_bytes_before_;  // for each jump, and for the end
};

}  // namespace startrail
