// Reaches HotSpot's own records of a method and its class, through the method's JNI id.
#pragma once

#include <jni.h>

#include <cstdint>
#include <optional>

#include "agent/hotspot/vm_structs.h"

namespace startrail {

class MethodMetadata {
 public:
  // Empty unless this JVM's layout is known.
  static std::optional<MethodMetadata> Find(const VmStructs& structs, int java_version);

  // Makes the JIT compile the method's bytecode, not replace it with an intrinsic.
  void ForgetIntrinsic(jmethodID method) const;
  // Leaves the method in the interpreter until C2 compiles it. Does nothing before JDK 21.
  void KeepFromC1(jmethodID method) const;
  // The bytes in an instance of the method's class.
  uint64_t InstanceSize(jmethodID method) const;

 private:
  bool has_status_ = false;
  uint64_t intrinsic_id_ = 0;
  uint64_t const_method_ = 0;
  uint64_t constants_ = 0;
  uint64_t pool_holder_ = 0;
  uint64_t layout_helper_ = 0;
};

}  // namespace startrail
