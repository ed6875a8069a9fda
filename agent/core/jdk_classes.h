// Tells the JDK's own classes from the application's.
#pragma once

#include <string_view>

#include "agent/jvm/jvmti.h"

namespace startrail {

// Goes by module, not by loader or by name: the application's loader also defines javac's
// classes, and an application may ship javax packages. An array goes with its element type.
bool IsJdkClass(Jvmti jvmti, Jni jni, jobject loader, std::string_view signature);

// Whether it is the boot or the platform loader.
bool IsPrivilegedLoader(Jvmti jvmti, Jni jni, jobject loader);

}  // namespace startrail
