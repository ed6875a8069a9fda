// The effect of one instruction on the types in a frame.
#include <algorithm>
#include <array>

#include "classfile/method_body.h"

namespace startrail {
namespace {

constexpr int kFirstArrayType = 4;  // newarray's operand for boolean
constexpr std::array<std::string_view, 8> kPrimitiveArrays = {"[Z", "[C", "[F", "[D",
                                                              "[B", "[S", "[I", "[J"};

SlotType ElementOf(SlotType array) {
  if (array.tag != SlotType::kObject) return {SlotType::kNull};
  if (array.dimensions == 0)
    return SlotType::OfDescriptor(array.name.substr(array.name.size() > 1));
  --array.dimensions;
  return array;
}

class Step {
 public:
  Step(const MethodBody& body, size_t index, StackFrame& frame, InstructionFacts& facts)
      : body_(body),
        pool_(body.file->pool),
        index_(index),
        instruction_(body.code.instructions[index]),
        info_(Describe(instruction_.opcode)),
        locals_(frame.locals),
        stack_(frame.stack),
        facts_(facts) {}

  bool Run() {
    return stack_.size() >= info_.pops && Apply() && stack_.size() <= body_.code.max_stack;
  }

 private:
  bool Apply() {
    switch (info_.kind) {
      case OpcodeKind::kLoad:
        return Load();
      case OpcodeKind::kStore:
        return Store();
      case OpcodeKind::kShuffle:
        return Shuffle();
      case OpcodeKind::kField:
        return AccessField();
      case OpcodeKind::kInvoke:
        return Invoke();
      default:
        break;
    }
    const bool names_class =
        instruction_.opcode == Opcode::kNew || instruction_.opcode == Opcode::kInstanceof;
    if (names_class && pool_.ClassName(instruction_.index).empty()) return false;
    const SlotType result = info_.result == '?' ? ComputedResult() : FixedResult();
    Pop(info_.pops);
    if (instruction_.opcode == Opcode::kMultianewarray &&
        !Pop(static_cast<uint8_t>(instruction_.bytes.back()))) {
      return false;
    }
    if (info_.result != '-') PushType(stack_, result);
    const bool names_local =
        instruction_.opcode == Opcode::kIinc || instruction_.opcode == Opcode::kRet;
    return names_local ? HasLocals(1) : result.tag != SlotType::kObject || !result.name.empty();
  }

  SlotType FixedResult() const { return SlotType::OfDescriptor({&info_.result, 1}); }

  SlotType ComputedResult() const {
    switch (instruction_.opcode) {
      case Opcode::kAconstNull:
        return {SlotType::kNull};
      case Opcode::kAaload:
        return ElementOf(stack_[stack_.size() - 2]);
      case Opcode::kNew:
        return {SlotType::kUninitialized, false, 0, static_cast<uint16_t>(index_)};
      case Opcode::kNewarray: {
        const size_t element = instruction_.index - kFirstArrayType;
        return SlotType::Object(element < kPrimitiveArrays.size() ? kPrimitiveArrays[element] : "");
      }
      case Opcode::kAnewarray:
        return {SlotType::kObject, false, 1, 0, pool_.ClassName(instruction_.index)};
      case Opcode::kCheckcast:
      case Opcode::kMultianewarray:
        return NamedClass(instruction_.index);
      default:
        return info_.kind == OpcodeKind::kConstant ? Constant() : SlotType{};
    }
  }

  SlotType NamedClass(uint16_t constant) const {
    return {SlotType::kObject, false, 0, constant, pool_.ClassName(constant)};
  }

  SlotType Constant() const {
    switch (pool_.Tag(instruction_.index)) {
      case ConstantTag::kInteger:
        return {SlotType::kInt};
      case ConstantTag::kFloat:
        return {SlotType::kFloat};
      case ConstantTag::kLong:
        return {SlotType::kLong};
      case ConstantTag::kDouble:
        return {SlotType::kDouble};
      case ConstantTag::kString:
        return SlotType::Object("java/lang/String");
      case ConstantTag::kClass:
        return SlotType::Object("java/lang/Class");
      case ConstantTag::kMethodHandle:
        return SlotType::Object("java/lang/invoke/MethodHandle");
      case ConstantTag::kMethodType:
        return SlotType::Object("java/lang/invoke/MethodType");
      case ConstantTag::kDynamic:
        return SlotType::OfDescriptor(pool_.Member(instruction_.index).descriptor);
      default:
        return SlotType::Object("");
    }
  }

  bool HasLocals(size_t slots) const { return instruction_.index + slots <= body_.code.max_locals; }

  bool Pop(size_t slots) {
    if (slots > stack_.size()) return false;
    for (; slots > 0; --slots) stack_.pop_back();
    return true;
  }

  bool Load() {
    SlotType type = FixedResult();
    if (info_.result == '?') {
      type = instruction_.index < locals_.size() ? locals_[instruction_.index] : SlotType{};
      if (type.wide() || type.tag == SlotType::kSecondHalf) type = {};
    }
    PushType(stack_, type);
    return HasLocals(type.wide() ? 2 : 1);
  }

  bool Store() {
    const size_t first = instruction_.index;
    const size_t end = first + info_.pops;
    if (!HasLocals(info_.pops)) return false;
    if (locals_.size() < end) locals_.resize(end);
    // Overwriting half of a long or a double loses the other half.
    if (first > 0 && locals_[first].tag == SlotType::kSecondHalf) locals_[first - 1] = {};
    if (end < locals_.size() && locals_[end].tag == SlotType::kSecondHalf) locals_[end] = {};
    std::copy(stack_.end() - info_.pops, stack_.end(), locals_.begin() + instruction_.index);
    return Pop(info_.pops);
  }

  bool Shuffle() {
    auto* const taken = stack_.end() - info_.pops;
    if (instruction_.opcode == Opcode::kSwap) {
      std::iter_swap(taken, taken + 1);
    } else if (instruction_.opcode >= Opcode::kDup2) {
      stack_.insert(taken, {stack_.end()[-2], stack_.back()});
    } else {
      stack_.insert(taken, SlotType(stack_.back()));
    }
    return true;
  }

  bool AccessField() {
    const std::string_view descriptor = pool_.Member(instruction_.index).descriptor;
    const bool stores =
        instruction_.opcode == Opcode::kPutfield || instruction_.opcode == Opcode::kPutstatic;
    if (descriptor.empty() || (stores && !Pop(SlotsOf(descriptor)))) return false;
    if (info_.pops == 1 && !stack_.empty()) {
      const SlotType& object = stack_.back();
      facts_.operates_on_this = object.is_this;
      facts_.on_uninitialized = object.tag == SlotType::kUninitializedThis;
    }
    if (!Pop(info_.pops)) return false;
    if (!stores) PushType(stack_, SlotType::OfDescriptor(descriptor));
    return true;
  }

  bool Invoke() {
    const MemberRef callee = pool_.Member(instruction_.index);
    const std::optional<MethodDescriptor> descriptor = ParseMethodDescriptor(callee.descriptor);
    if (!descriptor || !Pop(descriptor->parameter_slots) || stack_.size() < info_.pops)
      return false;
    if (instruction_.opcode == Opcode::kInvokespecial && callee.name == "<init>") {
      Initialize(stack_.back());
    }
    Pop(info_.pops);
    if (descriptor->result != "V") PushType(stack_, SlotType::OfDescriptor(descriptor->result));
    return true;
  }

  void Initialize(SlotType receiver) {
    facts_.initializes_this = receiver.tag == SlotType::kUninitializedThis;
    if (!facts_.initializes_this && receiver.tag != SlotType::kUninitialized) return;
    SlotType ready =
        NamedClass(facts_.initializes_this ? body_.file->this_class
                                           : body_.code.instructions[receiver.index].index);
    ready.is_this = receiver.is_this;
    std::ranges::replace(locals_, receiver, ready);
    std::ranges::replace(stack_, receiver, ready);
  }

  const MethodBody& body_;
  const ConstantPool& pool_;
  size_t index_;
  const Instruction& instruction_;
  const OpcodeInfo& info_;
  SlotTypes& locals_;
  SlotTypes& stack_;
  InstructionFacts& facts_;
};

}  // namespace

bool StepTypes(const MethodBody& body, size_t index, StackFrame& frame, InstructionFacts& facts) {
  return Step(body, index, frame, facts).Run();
}

}  // namespace startrail
