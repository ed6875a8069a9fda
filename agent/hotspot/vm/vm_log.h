// Changes what HotSpot logs, through the diagnostic command VM.log.
#pragma once

#include <cstdint>

#include "agent/hotspot/vm/vm_structs.h"
#include "agent/jvm/jni.h"

namespace startrail {

enum class JvmtiLog : uint8_t { kTurnedOff, kAsConfigured, kOn };

// Once an agent listens for ResourceExhausted, HotSpot logs each OutOfMemoryError as an error with
// the tag jvmti, and errors go to the program's stdout. This leaves a tag that is configured as it
// is.
JvmtiLog KeepJvmtiLogOffStdout(const VmStructs& structs, Jni jni);

}  // namespace startrail
