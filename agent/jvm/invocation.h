// Tells the agent of calls to the JVM's invocation interface, for which JVMTI has no event.
#pragma once

#include "agent/jvm/jni.h"

namespace startrail {

// Each of these holds for good, and replaces the function that was given before.

// `action` runs on a native thread that has just attached.
void AfterAttach(JavaVM* vm, void (*action)(Jni));
// DestroyJavaVM fails, and sends no VMDeath, if the heap has no room for its Thread object.
void AfterFailedDestroy(JavaVM* vm, void (*action)());

}  // namespace startrail
