// What the probe engine puts in front of native methods.
#pragma once

#include "agent/loading/native_wrappers.h"
#include "agent/runtime/class_facts.h"
#include "agent/runtime/exceptions.h"
#include "agent/runtime/forced_exits.h"
#include "agent/runtime/foreign_frames.h"
#include "agent/runtime/indirect_callees.h"
#include "agent/runtime/opaque_callees.h"
#include "agent/runtime/probe_pause.h"
#include "agent/runtime/slow_allocations.h"
#include "agent/runtime/slow_probes.h"
#include "agent/runtime/tasks.h"
#include "agent/runtime/untraced_callers.h"

namespace startrail {

struct ProbeParts {
  Session& session;
  ForeignFrames& frames;
  OpaqueCallees& opaque;
  UntracedCallers& untraced_callers;
  IndirectCallees& callees;
  ClassFacts& facts;
  SlowProbes& slow_probes;
  ForcedExits& forced_exits;
  ProbePause& pause;
  Exceptions& exceptions;
  Tasks& tasks;
  IdentityHashes& hashes;
  const jclass& probes_class;    // null until it is defined
  SlowAllocations* allocations;  // null unless they are wanted
};

// A native method gets no pointer of its own. Set this before calling any of the functions below.
inline const ProbeParts* probe_parts = nullptr;

// Gives the function that the JVM should call instead of `function`, or else that one.
void* LinkNativeCall(Jni jni, jmethodID method, void* function);
// Keeps the fields that the agent adds out of getDeclaredFields.
void HideAddedFields(NativeWrappers& wrappers);
void HideProbeFrames(NativeWrappers& wrappers);
void WatchThreadStop(NativeWrappers& wrappers);
void WatchReflectiveCalls(NativeWrappers& wrappers);
// Records the objects that Constructor.newInstance makes in native code, even if it then throws.
void WatchReflectiveConstruction(NativeWrappers& wrappers);
void CatchUpAfterRequestedCollections(NativeWrappers& wrappers);

// Any other failure of reflection comes before the call.
bool CalleeThrew(Jvmti jvmti, Jni jni, const PendingException& failure);

}  // namespace startrail
