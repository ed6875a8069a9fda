// Tells whether a method that is called indirectly is a native one that writes references.
#pragma once

#include <cstdint>

#include "agent/jvm/jni.h"
#include "agent/jvm/jvmti.h"

namespace startrail {

// As in parts/graph_indirect.java.
enum class NativeWrite : uint8_t { kNone, kCopies, kSetsElement, kPuts };

// Of a java.lang.reflect.Method or a MemberName.
NativeWrite NativeWriteOf(Jni jni, Jvmti jvmti, int java_version, jobject member);

}  // namespace startrail
