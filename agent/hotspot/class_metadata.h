// Reads HotSpot's own record of a class, if possible without making the JNI ids of its methods,
// which HotSpot never frees.
#pragma once

#include <jvmti.h>

#include <cstdint>
#include <optional>

#include "agent/hotspot/navigator.h"

namespace startrail {

// Each answer is empty for arrays and primitives, and unless this JVM's layout is known.
class ClassMetadata {
 public:
  ClassMetadata(const VmStructs& structs, int java_version, jvmtiEnv* jvmti);

  std::optional<uint64_t> InstanceSize(JNIEnv* jni, jclass type) const;
  // Those that the JVM has added count too.
  std::optional<uint64_t> MethodCount(JNIEnv* jni, jclass type) const;

 private:
  Address RecordOf(JNIEnv* jni, jclass type) const;
  Address InstanceRecordOf(JNIEnv* jni, jclass type) const;

  jvmtiEnv* jvmti_;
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
