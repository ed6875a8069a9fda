#include "classfile/assembler.h"

#include <algorithm>
#include <array>

namespace startrail {
namespace {

constexpr uint32_t kShortJumpSize = 3;
constexpr uint32_t kWideJumpSize = 5;
// Pool entries kept back for the class and member constants that have no other spelling.
constexpr size_t kPoolReserve = 512;
constexpr size_t kSlack = 32;  // bytes and labels that few methods outgrow

template <typename Narrow>
bool Fits(int64_t value) {
  return value == static_cast<Narrow>(value);
}

bool IsConditional(Opcode opcode) { return Describe(opcode).kind == OpcodeKind::kBranch; }

Opcode Negated(Opcode branch) {
  const Opcode first = branch >= Opcode::kIfnull ? Opcode::kIfnull : Opcode::kIfeq;
  return first + ((branch - first) ^ 1);
}

// How far the opcode for this type is from the one for int. That for a reference comes last.
int TypeStep(SlotType::Tag type) {
  constexpr std::array kPrimitives = {SlotType::kInt, SlotType::kLong, SlotType::kFloat,
                                      SlotType::kDouble};
  return static_cast<int>(std::ranges::find(kPrimitives, type) - kPrimitives.begin());
}

}  // namespace

Assembler::Assembler(ConstantPool& pool, size_t labels) : pool_(pool), bytes_(2 * labels + kSlack) {
  labels_.reserve(labels + labels / 4 + kSlack);
  labels_.resize(labels);
}

void Assembler::PushInt(int32_t value) {
  if (value >= -1 && value <= 5) {
    Op(Opcode::kIconst0 + value);
  } else if (Fits<int8_t>(value)) {
    Op(Opcode::kBipush);
    Byte(value);
  } else if (Fits<int16_t>(value)) {
    Op(Opcode::kSipush, value);
  } else if (pool_.room() > kPoolReserve) {
    LoadConstant(pool_.AddInteger(value));
  } else {
    const auto low = static_cast<int16_t>(value);
    Op(Opcode::kSipush, (static_cast<uint32_t>(value) - low) >> 16);
    PushInt(16);
    Op(Opcode::kIshl);
    Op(Opcode::kSipush, low);
    Op(Opcode::kIadd);
  }
}

void Assembler::LoadConstant(uint16_t constant) {
  if (wide_constants_ || !Fits<uint8_t>(constant)) return Op(Opcode::kLdcW, constant);
  Op(Opcode::kLdc);
  Byte(constant);
}

void Assembler::Load(SlotType::Tag type, uint32_t local) {
  Local(Opcode::kIload, Opcode::kIload0, type, local);
}

void Assembler::Store(SlotType::Tag type, uint32_t local) {
  Local(Opcode::kIstore, Opcode::kIstore0, type, local);
}

void Assembler::Local(Opcode first, Opcode first_short, SlotType::Tag type, uint32_t local) {
  if (local < 4) {
    Op(first_short + (4 * TypeStep(type) + static_cast<int>(local)));
  } else if (Fits<uint8_t>(local)) {
    Op(first + TypeStep(type));
    Byte(local);
  } else {
    Op(Opcode::kWide);
    Op(first + TypeStep(type), local);
  }
}

void Assembler::Increment(uint32_t local, int16_t amount) {
  if (Fits<uint8_t>(local) && Fits<int8_t>(amount)) {
    Op(Opcode::kIinc);
    Byte(local);
    Byte(amount);
  } else {
    Op(Opcode::kWide);
    Op(Opcode::kIinc, local);
    SetU2At(Grow(2), amount);
  }
}

void Assembler::Jump(Opcode opcode, Label target) {
  if (jumps_.empty()) jumps_.reserve(labels_.size() / kSlack + 2);
  jumps_.push_back({size_, opcode, target});
  jumps_.back().wide = opcode == Opcode::kGotoW || opcode == Opcode::kJsrW;
}

void Assembler::Switch(const Instruction& original, std::vector<Label> targets) {
  Jump(original.opcode, targets.front());
  targets.erase(targets.begin());
  jumps_.back().cases = std::move(targets);
  jumps_.back().original_table = original.bytes.substr(1 + SwitchPadding(original.offset) + 4);
}

bool Assembler::FollowsWidenedBranch(Label label) const {
  const Position& position = labels_[static_cast<size_t>(label)];
  if (position.jumps == 0) return false;
  const PendingJump& jump = jumps_[position.jumps - 1];
  return jump.bytes == position.bytes && jump.wide && IsConditional(jump.opcode);
}

// Gives false if a jump had to grow, which moves the others.
bool Assembler::LayOut() {
  jump_bytes_before_.assign(1, 0);
  for (const PendingJump& jump : jumps_) {
    uint32_t size = kShortJumpSize;
    if (!jump.original_table.empty()) {
      size = 1 + SwitchPadding(jump.bytes + jump_bytes_before_.back()) + 4 +
             jump.original_table.size();
    } else if (jump.wide) {
      size = kWideJumpSize + (IsConditional(jump.opcode) ? kShortJumpSize : 0);
    }
    jump_bytes_before_.push_back(jump_bytes_before_.back() + size);
  }
  bool settled = true;
  for (size_t i = 0; i < jumps_.size(); ++i) {
    PendingJump& jump = jumps_[i];
    const int64_t distance =
        static_cast<int64_t>(OffsetOf(jump.target)) - jump.bytes - jump_bytes_before_[i];
    if (!jump.wide && jump.original_table.empty() && !Fits<int16_t>(distance)) {
      jump.wide = true;
      settled = false;
    }
  }
  return settled;
}

void Assembler::WriteJump(const PendingJump& jump, size_t start, std::string& out) const {
  const auto put = [&](Opcode opcode) { PutU1(out, static_cast<uint8_t>(opcode)); };
  if (jump.wide && IsConditional(jump.opcode)) {
    put(Negated(jump.opcode));
    PutU2(out, kShortJumpSize + kWideJumpSize);
  }
  const size_t from = out.size() - start;
  if (jump.wide) {
    put(Describe(jump.opcode).kind == OpcodeKind::kJsr ? Opcode::kJsrW : Opcode::kGotoW);
    return PutU4(out, OffsetOf(jump.target) - from);
  }
  put(jump.opcode);
  if (jump.original_table.empty()) return PutU2(out, OffsetOf(jump.target) - from);
  out.append(SwitchPadding(from), '\0');
  PutU4(out, OffsetOf(jump.target) - from);
  const bool lookup = jump.opcode == Opcode::kLookupswitch;
  ByteReader table(jump.original_table);
  out += table.Take(lookup ? 4 : 8);
  for (const Label target : jump.cases) {
    if (lookup) out += table.Take(4);
    table.U4();
    PutU4(out, OffsetOf(target) - from);
  }
}

void Assembler::Finish(std::string& out) {
  while (!LayOut()) {
  }
  const size_t start = out.size();
  size_t copied = 0;
  for (const PendingJump& jump : jumps_) {
    out.append(bytes_.data() + copied, jump.bytes - copied);
    copied = jump.bytes;
    WriteJump(jump, start, out);
  }
  out.append(bytes_.data() + copied, size_ - copied);
}

}  // namespace startrail
