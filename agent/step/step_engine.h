// The step engine: one JVMTI callback for each instruction, entry and exit. It rewrites nothing and
// is very slow, which makes it a check on the probes.
#pragma once

#include "agent/loading/class_hook.h"

namespace startrail {

// The result must be shown every class file.
ClassHandler& AddStepEngine(Session& session);

}  // namespace startrail
