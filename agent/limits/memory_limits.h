// Raises the JVM's limits on metaspace and compiled code, of which probes take their share.
#pragma once

#include "agent/core/session.h"

namespace startrail {

// Call it before the JVM starts. The trace records each change.
void RaiseMemoryLimits(Session& session, bool has_probes);

}  // namespace startrail
