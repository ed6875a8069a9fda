// Puts together the sources that watch the program's code, for the engine that the options name.
#pragma once

#include "agent/core/session.h"

namespace startrail {

void AddEngine(Session& session);

}  // namespace startrail
