// Builds bytecode with labels, and widens the jumps that turn out too long.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "classfile/constant_pool.h"
#include "classfile/instruction.h"
#include "classfile/stack_map.h"

namespace startrail {

enum class Label : uint32_t {};

class Assembler {
 public:
  // Labels below `labels` exist from the start.
  explicit Assembler(ConstantPool& pool, size_t labels = 0);

  Label NewLabel() {
    labels_.emplace_back();
    return static_cast<Label>(labels_.size() - 1);
  }
  void Bind(Label label) {
    labels_[static_cast<size_t>(label)] = {size_, static_cast<uint32_t>(jumps_.size())};
  }
  Label Here() {
    const Label label = NewLabel();
    Bind(label);
    return label;
  }

  void Op(Opcode opcode) { Byte(static_cast<uint8_t>(opcode)); }
  void Op(Opcode opcode, uint16_t constant) {
    Op(opcode);
    SetU2At(Grow(2), constant);
  }
  void Raw(std::string_view bytes) {
    char* out = Grow(bytes.size());
    for (const char byte : bytes) *out++ = byte;
  }
  // Needs two stack slots, as it computes the value if the pool has no room for it.
  void PushInt(int32_t value);
  void LoadConstant(uint16_t constant);
  // From here on, no constant is loaded by a one-byte index.
  void UseWideConstants() { wide_constants_ = true; }
  bool wide_constants() const { return wide_constants_; }
  void Load(SlotType::Tag type, uint32_t local);
  void Store(SlotType::Tag type, uint32_t local);
  void Increment(uint32_t local, int16_t amount);
  // A goto, a jsr or a conditional branch.
  void Jump(Opcode opcode, Label target);
  // A copy of a switch with new targets.
  void Switch(const Instruction& original, std::vector<Label> targets);

  // Fixes every offset, and appends the code. It may be longer than a method can be.
  void Finish(std::string& out);
  uint32_t OffsetOf(Label label) const {
    const Position& position = labels_[static_cast<size_t>(label)];
    return position.bytes + jump_bytes_before_[position.jumps];
  }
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

  char* Grow(size_t bytes) {
    if (size_ + bytes > bytes_.size()) bytes_.resize(2 * (size_ + bytes));
    return bytes_.data() + std::exchange(size_, size_ + bytes);
  }
  void Byte(uint32_t value) { *Grow(1) = static_cast<char>(value); }
  void Local(Opcode first, Opcode first_short, SlotType::Tag type, uint32_t local);
  bool LayOut();
  void WriteJump(const PendingJump& jump, size_t start, std::string& out) const;

  ConstantPool& pool_;
  bool wide_constants_ = false;
  std::vector<char> bytes_;  // all but the jumps
  uint32_t size_ = 0;        // of those in use
  std::vector<PendingJump> jumps_;
  std::vector<Position> labels_;
  absl::InlinedVector<uint32_t, 16> jump_bytes_before_;  // for each jump, and for the end
};

}  // namespace startrail
