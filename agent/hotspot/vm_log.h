// Changes what HotSpot logs, through the diagnostic command VM.log.
#pragma once

#include <string>

#include "agent/jvm/jni.h"

namespace startrail {

// Once an agent listens for ResourceExhausted, HotSpot logs each OutOfMemoryError as an error with
// the tag jvmti, and errors go to the program's stdout. Returns false, and leaves that as it is, if
// the user has configured the tag or the JDK lacks the module jdk.management.
bool KeepJvmtiLogOffStdout(JavaVM* vm, Jni jni, const std::string& library_path);

}  // namespace startrail
