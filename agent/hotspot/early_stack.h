// Walks the current thread's stack while the JVM is starting, when JVMTI refuses to.
#pragma once

#include <jvmti.h>

#include <optional>

#include "agent/hotspot/vm_structs.h"

namespace startrail {

// The frame `depth` below the top. Its method's JNI id must exist already.
std::optional<jvmtiFrameInfo> EarlyFrame(const VmStructs& structs, JNIEnv* jni, int depth);

}  // namespace startrail
