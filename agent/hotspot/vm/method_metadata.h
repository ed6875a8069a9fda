// Changes HotSpot's own record of a method.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "agent/hotspot/vm/navigator.h"
#include "agent/hotspot/vm/tested_releases.h"
#include "agent/hotspot/vm/vm_structs.h"

namespace startrail {

class MethodMetadata {
 public:
  // Empty unless this JVM describes the record.
  static std::optional<MethodMetadata> Find(const VmStructs& structs, int java_version) {
    const std::optional<uint64_t> intrinsic_id = structs.FieldOffset("Method", "_intrinsic_id");
    if (!intrinsic_id || structs.FieldType("Method", "_intrinsic_id") != "u2") return std::nullopt;
    MethodMetadata metadata;
    metadata.has_status_ = java_version >= kFirstVersionWithStatus && IsTested(java_version);
    metadata.intrinsic_id_ = *intrinsic_id;
    return metadata;
  }

  // Makes the JIT compile the method's bytecode, not replace it with an intrinsic.
  void ForgetIntrinsic(Address method) const {
    const uint16_t none = 0;
    std::memcpy(const_cast<char*>(method) + intrinsic_id_, &none, sizeof(none));
  }
  // Leaves the method in the interpreter until C2 compiles it, where the bit for that is known.
  void KeepFromC1(Address method) const {
    if (!has_status_) return;
    auto* const status = reinterpret_cast<uint32_t*>(const_cast<char*>(method) + intrinsic_id_) - 1;
    std::atomic_ref(*status).fetch_or(kNotCompilableByC1);
  }

 private:
  // From this version on, 32 bits of status come just before the intrinsic's id.
  static constexpr int kFirstVersionWithStatus = 21;
  static constexpr uint32_t kNotCompilableByC1 = 1 << 9;

  bool has_status_ = false;
  uint64_t intrinsic_id_ = 0;
};

}  // namespace startrail
