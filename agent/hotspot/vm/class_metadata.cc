#include "agent/hotspot/vm/class_metadata.h"

#include <bit>

namespace startrail {
namespace {

// Up to this version, a jmethodID is the address of a pointer to the method, and an instance
// field's jfieldID is its offset with two bits below it.
constexpr int kLastKnownMetadataVersion = 25;
constexpr int kFieldIdShift = 2;
constexpr uintptr_t kInstanceFieldBit = 2;
// The low bits of an instance class's layout helper are flags; the rest is the size.
constexpr int32_t kLayoutFlags = 7;

}  // namespace

ClassMetadata::ClassMetadata(const VmStructs& structs, int java_version, Jvmti jvmti)
    : jvmti_(jvmti), record_field_(structs.StaticField("java_lang_Class", "_klass_offset")) {
  Navigator navigator(structs);
  checks_jni_ = navigator.Flag("CheckJNICalls");
  const_method_ = navigator.Offset({"Method"}, "_constMethod");
  constants_ = navigator.Offset({"ConstMethod"}, "_constants");
  pool_holder_ = navigator.Offset({"ConstantPool"}, "_pool_holder");
  layout_helper_ = navigator.Offset({"Klass"}, "_layout_helper");
  methods_ = navigator.Offset({"InstanceKlass"}, "_methods");
  array_length_ = navigator.Offset({"Array<int>"}, "_length");
  known_ = java_version <= kLastKnownMetadataVersion && !navigator.failed();
}

Address ClassMetadata::RecordOf(Jni jni, jclass type) const {
  if (!known_) return nullptr;
  // JNI cannot name the field, which the JVM adds to Class, and -Xcheck:jni would refuse its id.
  if (!checks_jni_ && record_field_ != nullptr) {
    const uintptr_t offset = ReadAt<int32_t>(record_field_);
    const uintptr_t id = offset << kFieldIdShift | kInstanceFieldBit;
    return std::bit_cast<Address>(jni.LongField(type, std::bit_cast<jfieldID>(id)).value_or(0));
  }
  const std::vector<jmethodID> methods = OrEmpty(jvmti_.ClassMethods(type));
  Address record = methods.empty() ? nullptr : ReadAt<Address>(methods[0]);
  if (record == nullptr) return nullptr;
  for (const uint64_t link : {const_method_, constants_, pool_holder_}) {
    record = ReadAt<Address>(record, link);
  }
  return record;
}

// An array's layout helper is negative, and its record lacks the fields of an instance class.
Address ClassMetadata::InstanceRecordOf(Jni jni, jclass type) const {
  const Address record = RecordOf(jni, type);
  return record != nullptr && ReadAt<int32_t>(record, layout_helper_) > 0 ? record : nullptr;
}

std::optional<uint64_t> ClassMetadata::InstanceSize(Jni jni, jclass type) const {
  const Address record = InstanceRecordOf(jni, type);
  if (record == nullptr) return std::nullopt;
  return ReadAt<int32_t>(record, layout_helper_) & ~kLayoutFlags;
}

std::optional<uint64_t> ClassMetadata::MethodCount(Jni jni, jclass type) const {
  const Address record = InstanceRecordOf(jni, type);
  if (record == nullptr) return std::nullopt;
  return ReadAt<int32_t>(ReadAt<Address>(record, methods_), array_length_);
}

}  // namespace startrail
