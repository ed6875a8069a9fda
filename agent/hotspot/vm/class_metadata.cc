#include "agent/hotspot/vm/class_metadata.h"

#include <array>
#include <bit>
#include <string_view>

#include "agent/hotspot/vm/boot_class.h"
#include "agent/hotspot/vm/safe_reader.h"

namespace startrail {
namespace {

// An instance field's jfieldID is its offset with two bits below it.
constexpr int kFieldIdShift = 2;
constexpr uintptr_t kInstanceFieldBit = 2;
// The low bits of an instance class's layout helper are flags; the rest is the size.
constexpr int32_t kLayoutFlags = 7;
constexpr std::string_view kTrialClass = "java/lang/Object";

}  // namespace

ClassMetadata::ClassMetadata(const VmStructs& structs, Jvmti jvmti)
    : jvmti_(jvmti), record_field_(structs.StaticField("java_lang_Class", "_klass_offset")) {
  Navigator navigator(structs);
  checks_jni_ = navigator.Flag("CheckJNICalls");
  const_method_ = navigator.Offset({"Method"}, "_constMethod");
  constants_ = navigator.Offset({"ConstMethod"}, "_constants");
  pool_holder_ = navigator.Offset({"ConstantPool"}, "_pool_holder");
  name_ = navigator.Offset({"Klass"}, "_name");
  symbol_body_ = navigator.Offset({"Symbol"}, "_body");
  layout_helper_ = navigator.Offset({"Klass"}, "_layout_helper");
  methods_ = navigator.Offset({"InstanceKlass"}, "_methods");
  array_length_ = navigator.Offset({"Array<int>"}, "_length");
  array_items_ = navigator.Offset({"Array<Method*>"}, "_data");
  if (navigator.failed()) route_ = Route::kNone;
}

template <typename Read>
Address ClassMetadata::RecordOf(Route route, Jni jni, jclass type, Read read) const {
  if (route == Route::kField) {
    // JNI cannot name the field, which the JVM adds to Class.
    const uintptr_t offset = ReadAt<int32_t>(record_field_);
    const uintptr_t id = offset << kFieldIdShift | kInstanceFieldBit;
    return std::bit_cast<Address>(jni.LongField(type, std::bit_cast<jfieldID>(id)).value_or(0));
  }
  // A jmethodID is the address of a pointer to the method.
  const std::vector<jmethodID> methods = OrEmpty(jvmti_.ClassMethods(type));
  Address record = methods.empty() ? nullptr : read(methods[0], 0);
  for (const uint64_t link : {const_method_, constants_, pool_holder_}) {
    if (record != nullptr) record = read(record, link);
  }
  return record;
}

ClassMetadata::Route ClassMetadata::ChooseRoute(Jni jni) const {
  const absl::StatusOr<SafeReader> reader = SafeReader::Open();
  jclass trial = kObjectClass.Get(jni);
  if (!reader.ok() || trial == nullptr) return Route::kUntried;
  const auto read = [&](const void* base, uint64_t at) { return reader->Read<Address>(base, at); };
  for (const Route route : {Route::kField, Route::kMethodId}) {
    // -Xcheck:jni would refuse the field's id.
    if (route == Route::kField && (checks_jni_ || record_field_ == nullptr)) continue;
    const auto name = reader->Read<std::array<char, kTrialClass.size()>>(
        read(RecordOf(route, jni, trial, read), name_), symbol_body_);
    if (std::string_view(name.data(), name.size()) == kTrialClass) return route;
  }
  return Route::kNone;
}

// An array's layout helper is negative, and its record lacks the fields of an instance class.
Address ClassMetadata::InstanceRecordOf(Jni jni, jclass type) const {
  Route route = route_;
  if (route == Route::kUntried) route_ = route = ChooseRoute(jni);
  if (route != Route::kField && route != Route::kMethodId) return nullptr;
  const Address record = RecordOf(route, jni, type, ReadAt<Address>);
  return record != nullptr && ReadAt<int32_t>(record, layout_helper_) > 0 ? record : nullptr;
}

std::optional<uint64_t> ClassMetadata::InstanceSize(Jni jni, jclass type) const {
  const Address record = InstanceRecordOf(jni, type);
  if (record == nullptr) return std::nullopt;
  return ReadAt<int32_t>(record, layout_helper_) & ~kLayoutFlags;
}

std::optional<std::span<const Address>> ClassMetadata::Methods(Jni jni, jclass type) const {
  const Address record = InstanceRecordOf(jni, type);
  if (record == nullptr) return std::nullopt;
  const auto array = ReadAt<Address>(record, methods_);
  return std::span(reinterpret_cast<const Address*>(array + array_items_),
                   ReadAt<int32_t>(array, array_length_));
}

}  // namespace startrail
