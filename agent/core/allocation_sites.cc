#include "agent/core/allocation_sites.h"

#include <utility>

#include "absl/hash/hash.h"

namespace startrail {
namespace {

Allocation AllocationByCall(const ClassFile& file, Opcode opcode, const MemberRef& callee) {
  using enum Allocation;
  if (callee.name == "clone" && callee.descriptor == "()Ljava/lang/Object;") {
    if (callee.owner.starts_with('[')) return kResult;
    if (opcode == Opcode::kInvokevirtual) return kVirtualClone;
    if (opcode != Opcode::kInvokespecial || callee.owner == file.name()) return kNone;
    return file.pool.ClassName(file.super_class) == "java/lang/Object" ? kResult : kSuperClone;
  }
  if (IsLinkCall(callee) && callee.name != "linkToStatic" &&
      callee.descriptor == "(Ljava/lang/Object;Ljava/lang/invoke/MemberName;)Ljava/lang/Object;") {
    return kLinkedClone;
  }
  if (callee.owner == "java/lang/reflect/Array") {
    if (callee.name == "newArray") return kResult;
    if (callee.name == "multiNewArray") return kArrays;
  }
  if (callee.owner == "jdk/internal/misc/Unsafe" && callee.name == "allocateInstance") {
    return kResult;
  }
  return kNone;
}

// Leaves out the dimensions, as multianewarray also makes the arrays inside.
uint32_t KeyOf(std::string_view element, bool is_array) {
  for (; element.starts_with('['); is_array = true) element.remove_prefix(1);
  if (element.ends_with(';')) element = element.substr(1, element.size() - 2);
  return absl::Hash<std::pair<std::string_view, bool>>()({element, is_array}) | 2;
}

}  // namespace

bool IsLinkCall(const MemberRef& callee) {
  return callee.name.starts_with("linkTo") && callee.name != "linkToNative" &&
         callee.owner == "java/lang/invoke/MethodHandle" &&
         callee.descriptor.find("Ljava/lang/invoke/MemberName;)") != std::string_view::npos;
}

Allocation AllocationAt(const ClassFile& file, const Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::kNew:
      return Allocation::kInstance;
    case Opcode::kNewarray:
    case Opcode::kAnewarray:
      return Allocation::kArray;
    case Opcode::kMultianewarray:
      return Allocation::kArrays;
    default:
      return instruction.kind() == OpcodeKind::kInvoke
                 ? AllocationByCall(file, instruction.opcode, file.pool.Member(instruction.index))
                 : Allocation::kNone;
  }
}

uint32_t AllocationKey(const ClassFile& file, const Instruction& instruction) {
  const Allocation allocation = AllocationAt(file, instruction);
  if (allocation == Allocation::kNone) return 0;
  if (allocation == Allocation::kLinkedClone) return kAllocatesIfClone;
  if (instruction.kind() == OpcodeKind::kInvoke) return kAllocatesAnyClass;
  if (instruction.opcode == Opcode::kNewarray) {
    constexpr std::string_view kByTypeCode = "????ZCFDBSIJ";
    return KeyOf(kByTypeCode.substr(instruction.index % kByTypeCode.size(), 1), true);
  }
  return KeyOf(file.pool.ClassName(instruction.index), instruction.opcode != Opcode::kNew);
}

uint32_t AllocationKey(std::string_view class_signature) { return KeyOf(class_signature, false); }

}  // namespace startrail
