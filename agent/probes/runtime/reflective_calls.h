// Records the calls of opaque methods, and the clones, that Method.invoke makes in native code.
#pragma once

#include "agent/loading/native_wrappers.h"
#include "agent/probes/runtime/class_facts.h"
#include "agent/probes/runtime/foreign_frames.h"
#include "agent/probes/runtime/indirect_callees.h"
#include "agent/probes/runtime/slow_allocations.h"

namespace startrail {

struct ReflectiveCallParts {
  Session& session;
  IndirectCallees& callees;
  ClassFacts& facts;
  ForeignFrames& frames;
  SlowAllocations* allocations;  // null unless they are wanted
};

void WatchReflectiveCalls(const ReflectiveCallParts& given, NativeWrappers& wrappers);

}  // namespace startrail
