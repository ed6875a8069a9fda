// Opens and closes a manual window, as `startrail ctl` asks.
#pragma once

#include "agent/core/session.h"
#include "agent/heap/heap_dumps.h"

namespace startrail {

// Does nothing unless the spec's window is manual. Add it after the engine.
void AddWindowControl(Session& session, DumpHeap dump_heap);

}  // namespace startrail
