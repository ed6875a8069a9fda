// Records the calls of opaque methods, and the clones, that Method.invoke makes in native code.
#pragma once

#include "agent/loading/native_wrappers.h"
#include "agent/runtime/class_facts.h"
#include "agent/runtime/foreign_frames.h"
#include "agent/runtime/indirect_callees.h"
#include "agent/runtime/slow_allocations.h"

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
