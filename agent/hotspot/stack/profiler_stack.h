// Walks the current thread's stack as a profiler does. Unlike JVMTI's walk, that works while the
// JVM is starting, and waits for no other thread.
#pragma once

#include <optional>

#include "agent/hotspot/vm/vm_structs.h"

namespace startrail {

// The frame `depth` below the top. Its method's JNI id must exist already.
std::optional<jvmtiFrameInfo> ProfilerFrame(const VmStructs& structs, Jni jni, int depth);

}  // namespace startrail
