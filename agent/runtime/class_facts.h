// Finds out what the probes need to know of a class, and leaves it in the Class object for them.
#pragma once

#include <array>
#include <cstdint>
#include <mutex>

#include "agent/core/session.h"
#include "agent/hotspot/vm/class_metadata.h"
#include "agent/jvm/jvmti.h"

namespace startrail {

class ClassFacts {
 public:
  explicit ClassFacts(Session& session);

  // Also writes the class's layout, if the trace has sizes.
  jint Identify(Jni jni, jclass type, jobject instance_or_null);
  jint TraitsOf(Jni jni, jclass type);
  jobject FindElementClass(Jni jni, jclass array_type);

  uint64_t InstanceSize(Jni jni, jclass type);
  // ArraySize takes the result, and is right if the trace has sizes.
  uint32_t ElementKind(Jni jni, jclass array_type);
  uint64_t ArraySize(uint32_t element_kind, uint64_t length) const {
    const auto& [base_size, element_size, alignment] = array_layouts_[element_kind];
    return (base_size + length * element_size + alignment - 1) & ~(alignment - 1);
  }
  // Allocates the first time, so call it before the program can fill the heap.
  void MeasureArrays(Jni jni);

 private:
  struct Layout {
    uint64_t base_size = 0;
    uint64_t element_size = 0;
    uint64_t alignment = 1;
  };
  static constexpr std::string_view kElementKinds = "ZBCSIFJDL";

  uint64_t SizeOf(jobject object);
  Layout MeasureArray(Jni jni, char kind);
  // As traits.
  jint DeclaredMethods(Jni jni, jclass type);
  jint InheritedMethods(Jni jni, jclass type);

  Session& session_;
  Jvmti jvmti_;
  ClassMetadata metadata_;
  bool writes_layouts_;
  std::once_flag arrays_measured_;
  std::array<Layout, kElementKinds.size()> array_layouts_;
};

}  // namespace startrail
