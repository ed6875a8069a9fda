// The probe engine's dealings with reflection's native methods.
#pragma once

#include "agent/core/session.h"
#include "agent/loading/native_wrappers.h"
#include "agent/runtime/slow_allocations.h"

namespace startrail {

// Any other failure of reflection comes before the call.
bool CalleeThrew(Jvmti jvmti, Jni jni, const PendingException& failure);

// Keeps the fields that the agent adds out of getDeclaredFields.
void HideAddedFields(Session& current, NativeWrappers& wrappers);
// Records the objects that Constructor.newInstance makes in native code, even if it then throws.
void WatchReflectiveConstruction(Session& current, NativeWrappers& wrappers,
                                 SlowAllocations& slow_allocations);

}  // namespace startrail
