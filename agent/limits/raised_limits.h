// Gives a traced JVM the room that it would not need untraced. The trace records each change.
#pragma once

#include "agent/core/session.h"
#include "agent/loading/native_wrappers.h"

namespace startrail {

// At most once in a process.
void AddLargerStacks(Session& session, NativeWrappers& wrappers);
// Call it before the JVM starts.
void RaiseMemoryLimits(Session& session, bool has_probes);

}  // namespace startrail
