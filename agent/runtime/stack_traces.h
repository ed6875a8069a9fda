// Keeps the probes out of the stack traces that a program takes of other threads. HotSpot leaves
// hidden methods out of an exception's trace, but not out of these.
#pragma once

#include "agent/core/session.h"
#include "agent/loading/native_wrappers.h"

namespace startrail {

void HideProbeFrames(Session& current, NativeWrappers& wrappers);

}  // namespace startrail
