// Finds out what the probes need to know of a class, and leaves it in the Class object for them.
#pragma once

#include <jvmti.h>

#include <array>
#include <cstdint>
#include <mutex>

#include "agent/core/session.h"
#include "agent/hotspot/class_metadata.h"

namespace startrail {

class ClassFacts {
 public:
  explicit ClassFacts(Session& session);

  // Also writes the class's layout, if the trace has sizes.
  jint Identify(JNIEnv* jni, jclass type, jobject instance_or_null);
  jint FindTraits(JNIEnv* jni, jclass type);
  static jobject FindElementClass(JNIEnv* jni, jclass array_type);

  uint64_t InstanceSize(JNIEnv* jni, jclass type);
  // Allocates the first time, so call it before the program can fill the heap.
  void MeasureArrays(JNIEnv* jni);

 private:
  struct Layout {
    uint64_t base_size = 0;
    uint64_t element_size = 0;
    uint64_t alignment = 1;
  };
  static constexpr std::string_view kElementKinds = "ZBCSIFJDL";

  uint64_t SizeOf(jobject object);
  Layout MeasureArray(JNIEnv* jni, char kind);
  // As traits.
  jint DeclaredMethods(JNIEnv* jni, jclass type);
  jint InheritedMethods(JNIEnv* jni, jclass type);

  Session& session_;
  jvmtiEnv* jvmti_;
  ClassMetadata metadata_;
  bool writes_layouts_;
  std::once_flag arrays_measured_;
  std::array<Layout, kElementKinds.size()> array_layouts_;
};

}  // namespace startrail
