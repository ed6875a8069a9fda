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
};

Allocation AllocationAt(const ClassFile& file, const Instruction& instruction);

// Tells the objects that an instruction makes from those that the JVM makes to link it.
inline constexpr uint32_t kAllocatesAnyClass = 1;
uint32_t AllocationKey(const ClassFile& file, const Instruction& instruction);
uint32_t AllocationKey(std::string_view class_signature);

}  // namespace startrail
