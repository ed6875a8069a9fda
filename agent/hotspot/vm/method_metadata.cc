#include "agent/hotspot/vm/method_metadata.h"

#include <atomic>

namespace startrail {
namespace {

// Up to this version, a jmethodID is the address of a pointer to the method.
constexpr int kLastVersionWithPointerIds = 25;
// From this version on, 32 bits of status come just before the intrinsic's id.
constexpr int kFirstVersionWithStatus = 21;
constexpr uint32_t kNotCompilableByC1 = 1 << 9;

}  // namespace

std::optional<MethodMetadata> MethodMetadata::Find(const VmStructs& structs, int java_version) {
  const std::optional<uint64_t> intrinsic_id = structs.FieldOffset("Method", "_intrinsic_id");
  if (java_version > kLastVersionWithPointerIds || !intrinsic_id) return std::nullopt;
  MethodMetadata metadata;
  metadata.has_status_ = java_version >= kFirstVersionWithStatus;
  metadata.intrinsic_id_ = *intrinsic_id;
  return metadata;
}

void MethodMetadata::ForgetIntrinsic(Address method) const {
  const uint16_t none = 0;
  std::memcpy(const_cast<char*>(method) + intrinsic_id_, &none, sizeof(none));
}

void MethodMetadata::KeepFromC1(Address method) const {
  if (!has_status_) return;
  auto* const status = reinterpret_cast<uint32_t*>(const_cast<char*>(method) + intrinsic_id_) - 1;
  std::atomic_ref(*status).fetch_or(kNotCompilableByC1);
}

}  // namespace startrail
