// Lambdas, method handles and string concatenation define hidden classes, which the JVM shows to
// no agent. This catches them at the native methods that define them.
#pragma once

#include "agent/loading/class_hook.h"

namespace startrail {

void WrapHiddenClassDefinition(ClassHook& class_hook, NativeWrappers& wrappers);

}  // namespace startrail
