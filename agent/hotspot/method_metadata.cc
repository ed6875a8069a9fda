#include "agent/hotspot/method_metadata.h"

#include <atomic>

namespace startrail {
namespace {

// Up to this version, a jmethodID is the address of a pointer to the method.
constexpr int kLastVersionWithPointerIds = 25;
// The low bits of an instance class's layout helper are flags; the rest is the size.
constexpr int32_t kLayoutFlags = 7;
// From this version on, 32 bits of status come just before the intrinsic's id.
constexpr int kFirstVersionWithStatus = 21;
constexpr uint32_t kNotCompilableByC1 = 1 << 9;

}  // namespace

std::optional<MethodMetadata> MethodMetadata::Find(const VmStructs& structs, int java_version) {
  bool complete = java_version <= kLastVersionWithPointerIds;
  const auto offset = [&](std::string_view type, std::string_view field) {
    const std::optional<uint64_t> found = structs.FieldOffset(type, field);
    complete = complete && found;
    return found.value_or(0);
  };
  MethodMetadata metadata;
  metadata.has_status_ = java_version >= kFirstVersionWithStatus;
  metadata.intrinsic_id_ = offset("Method", "_intrinsic_id");
  metadata.const_method_ = offset("Method", "_constMethod");
  metadata.constants_ = offset("ConstMethod", "_constants");
  metadata.pool_holder_ = offset("ConstantPool", "_pool_holder");
  metadata.layout_helper_ = offset("Klass", "_layout_helper");
  if (!complete) return std::nullopt;
  return metadata;
}

void MethodMetadata::ForgetIntrinsic(jmethodID method) const {
  const uint16_t none = 0;
  std::memcpy(ReadAt<char*>(method) + intrinsic_id_, &none, sizeof(none));
}

void MethodMetadata::KeepFromC1(jmethodID method) const {
  if (!has_status_) return;
  auto* const status = reinterpret_cast<uint32_t*>(ReadAt<char*>(method) + intrinsic_id_) - 1;
  std::atomic_ref(*status).fetch_or(kNotCompilableByC1);
}

uint64_t MethodMetadata::InstanceSize(jmethodID method) const {
  const auto* record = ReadAt<const char*>(method);
  for (const uint64_t link : {const_method_, constants_, pool_holder_}) {
    record = ReadAt<const char*>(record, link);
  }
  return ReadAt<int32_t>(record, layout_helper_) & ~kLayoutFlags;
}

}  // namespace startrail
