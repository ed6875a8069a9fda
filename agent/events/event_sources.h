// Adds the sources of events to a session. Each is described in the file of its name.
#pragma once

#include "agent/core/session.h"
#include "agent/events/layout_events.h"

namespace startrail {

void AddThreadEvents(Session& session);
void AddClassEvents(Session& session);
void AddGcEvents(Session& session, LayoutEvents& layouts);
void AddMonitorEvents(Session& session);
void AddFreeEvents(Session& session);
void AddCompilationEvents(Session& session);
void AddDumpEvents(Session& session);
void AddSampledAllocations(Session& session);
// Call it after AddHeapDumps, so that the dump of an OutOfMemoryError comes first.
void AddAbruptExits(Session& session);

// Those that need nothing but JVMTI callbacks, and so also work after an attach. Returns the source
// that serves listen=.
inline LayoutEvents& AddJvmtiEvents(Session& session) {
  // First, so that at the end it lets go of a JVM that a viewer holds before the others call it.
  auto& layouts = session.Add<LayoutEvents>();
  AddThreadEvents(session);
  AddClassEvents(session);
  AddGcEvents(session, layouts);
  AddMonitorEvents(session);
  AddFreeEvents(session);
  AddCompilationEvents(session);
  AddDumpEvents(session);
  return layouts;
}

}  // namespace startrail
