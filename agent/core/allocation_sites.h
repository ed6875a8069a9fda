// Says which instructions allocate objects, in their own right or through a native method.
#pragma once

#include <cstdint>
#include <string_view>

#include "classfile/class_file.h"
#include "classfile/instruction.h"

namespace startrail {

enum class Allocation : uint8_t {
  kNone,
  kInstance,      // new: the object cannot be touched until its constructor has run
  kArray,         // newarray and anewarray
  kArrays,        // it leaves a new array that may hold new arrays
  kResult,        // it is a call that returns a new object
  kVirtualClone,  // it does so if the receiver's class inherits Object.clone
  kSuperClone,    // it does so if the superclass does
  kLinkedClone,   // it does so if the method handle that it calls is one of Object.clone
};

// Whether it is the call by which a method handle reaches its method. The last argument names that.
bool IsLinkCall(const MemberRef& callee);

Allocation AllocationAt(const ClassFile& file, const Instruction& instruction);

// The descriptor of the native method behind Method.invoke.
inline constexpr std::string_view kReflectiveInvocation =
    "(Ljava/lang/reflect/Method;Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;";

// Tells the objects that an instruction makes from those that the JVM makes to link it.
inline constexpr uint32_t kAllocatesAnyClass = 1;
inline constexpr uint32_t kAllocatesIfClone = 4;
uint32_t AllocationKey(const ClassFile& file, const Instruction& instruction);
uint32_t AllocationKey(std::string_view class_signature);

}  // namespace startrail
