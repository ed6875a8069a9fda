// Reads HotSpot's own record of a class, if possible without making the JNI ids of its methods,
// which HotSpot never frees.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>

#include "agent/hotspot/vm/navigator.h"
#include "agent/jvm/jvmti.h"

namespace startrail {

// Each answer is empty for arrays and primitives, and if this JVM's records cannot be reached.
class ClassMetadata {
 public:
  ClassMetadata(const VmStructs& structs, Jvmti jvmti);

  // Whether the JVM's tables describe the records. Only a running JVM shows if they can be reached.
  bool described() const { return route_ != Route::kNone; }

  std::optional<uint64_t> InstanceSize(Jni jni, jclass type) const;
  // The records of its methods. Those that the JVM has added are among them.
  std::optional<std::span<const Address>> Methods(Jni jni, jclass type) const;

 private:
  // From a Class object to the record. No table says what JNI's ids are, so each is tried first.
  enum class Route : uint8_t { kUntried, kField, kMethodId, kNone };

  Route ChooseRoute(Jni jni) const;
  template <typename Read>
  Address RecordOf(Route route, Jni jni, jclass type, Read read) const;
  Address InstanceRecordOf(Jni jni, jclass type) const;

  Jvmti jvmti_;
  mutable std::atomic<Route> route_ = Route::kUntried;
  bool checks_jni_ = false;
  Address record_field_ = nullptr;  // holds an offset in Class objects, once the JVM has started
  uint64_t const_method_ = 0;
  uint64_t constants_ = 0;
  uint64_t pool_holder_ = 0;
  uint64_t name_ = 0;
  uint64_t symbol_body_ = 0;
  uint64_t layout_helper_ = 0;
  uint64_t methods_ = 0;
  uint64_t array_length_ = 0;
  uint64_t array_items_ = 0;
};

}  // namespace startrail
