// Takes a heap dump whenever the options or the spec ask for one.
#pragma once

#include <functional>

#include "agent/core/session.h"

namespace startrail {

// Returns once the dump is taken. Does nothing before VMInit, or on the thread that dumps.
using DumpHeap = std::function<absl::Status(const char* trigger)>;

DumpHeap AddHeapDumps(Session& session);

}  // namespace startrail
