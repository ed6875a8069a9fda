// Reaches HotSpot's own record of a method, through the method's JNI id.
#pragma once

#include <cstdint>
#include <optional>

#include "agent/hotspot/vm_structs.h"
#include "agent/jvm/jni.h"

namespace startrail {

class MethodMetadata {
 public:
  // Empty unless this JVM's layout is known.
  static std::optional<MethodMetadata> Find(const VmStructs& structs, int java_version);

  // Makes the JIT compile the method's bytecode, not replace it with an intrinsic.
  void ForgetIntrinsic(jmethodID method) const;
  // Leaves the method in the interpreter until C2 compiles it. Does nothing before JDK 21.
  void KeepFromC1(jmethodID method) const;

 private:
  bool has_status_ = false;
  uint64_t intrinsic_id_ = 0;
};

}  // namespace startrail
