// Changes HotSpot's own record of a method.
#pragma once

#include <cstdint>
#include <optional>

#include "agent/hotspot/vm/navigator.h"
#include "agent/hotspot/vm/vm_structs.h"

namespace startrail {

class MethodMetadata {
 public:
  // Empty unless this JVM's layout is known.
  static std::optional<MethodMetadata> Find(const VmStructs& structs, int java_version);

  static Address RecordOf(jmethodID method) { return ReadAt<Address>(method); }

  // Makes the JIT compile the method's bytecode, not replace it with an intrinsic.
  void ForgetIntrinsic(Address method) const;
  // Leaves the method in the interpreter until C2 compiles it. Does nothing before JDK 21.
  void KeepFromC1(Address method) const;

 private:
  bool has_status_ = false;
  uint64_t intrinsic_id_ = 0;
};

}  // namespace startrail
