// Stands between a thread's native code and those JNI functions that can run Java code.
#pragma once

#include "absl/functional/function_ref.h"
#include "agent/jvm/jvmti.h"

namespace startrail {

// It must make the call, once. While it does, the thread has the JVM's own functions.
using JavaCallRunner = void (*)(Jni jni, absl::FunctionRef<void()> call);

// Call it once, from VMInit on.
[[nodiscard]] bool PrepareJavaCalls(Jni jni, JavaCallRunner runner);
// For the current thread, until it detaches.
void InterceptJavaCalls(Jni jni);

}  // namespace startrail
