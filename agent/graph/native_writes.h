// Tells whether a method that is called indirectly is a native one that writes references.
#pragma once

#include <cstdint>
#include <string_view>

#include "agent/jvm/jni.h"
#include "agent/jvm/jvmti.h"

namespace startrail {

// As in parts/graph_indirect.java.
enum class NativeWrite : uint8_t {
  kNone,
  kCopies,
  kSetsElement,
  kPuts,
  kComparesAndSets,
  kExchanges
};

// As in putReference. Later JDKs keep the names of 11 for methods that have probes, and call these.
constexpr std::string_view UnsafeReferenceName(int java_version) {
  return java_version < 12 ? "Object" : "Reference";
}

// Of a java.lang.reflect.Method or a MemberName.
NativeWrite NativeWriteOf(Jni jni, Jvmti jvmti, int java_version, jobject member);

}  // namespace startrail
