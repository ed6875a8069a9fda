// Tells the JDK's own classes from the application's.
#pragma once

#include <jvmti.h>

#include <string_view>

namespace startrail {

// Goes by module, not by loader or by name: the application's loader also defines javac's
// classes, and an application may ship javax packages. An array goes with its element type.
bool IsJdkClass(jvmtiEnv* jvmti, JNIEnv* jni, jobject loader, std::string_view signature);

// Whether it is the boot or the platform loader.
bool IsPrivilegedLoader(jvmtiEnv* jvmti, JNIEnv* jni, jobject loader);

}  // namespace startrail
