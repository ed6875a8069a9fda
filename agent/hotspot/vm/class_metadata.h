// Reads HotSpot's own record of a class, if possible without making the JNI ids of its methods,
// which HotSpot never frees.
#pragma once

#include <cstdint>
#include <optional>

#include "agent/hotspot/vm/navigator.h"
#include "agent/jvm/jvmti.h"

namespace startrail {

// Each answer is empty for arrays and primitives, and unless this JVM's layout is known.
class ClassMetadata {
 public:
  ClassMetadata(const VmStructs& structs, int java_version, Jvmti jvmti);

  std::optional<uint64_t> InstanceSize(Jni jni, jclass type) const;
  // Those that the JVM has added count too.
  std::optional<uint64_t> MethodCount(Jni jni, jclass type) const;

 private:
  Address RecordOf(Jni jni, jclass type) const;
  Address InstanceRecordOf(Jni jni, jclass type) const;

  Jvmti jvmti_;
  bool known_ = false;
  bool checks_jni_ = false;
  Address record_field_ = nullptr;  // holds an offset in Class objects, once the JVM has started
  uint64_t const_method_ = 0;
  uint64_t constants_ = 0;
  uint64_t pool_holder_ = 0;
  uint64_t layout_helper_ = 0;
  uint64_t methods_ = 0;
  uint64_t array_length_ = 0;
};

}  // namespace startrail
