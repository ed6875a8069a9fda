// The event sources that need nothing but JVMTI callbacks, and so also work after an attach.
#pragma once

#include "agent/core/session.h"
#include "agent/events/class_events.h"
#include "agent/events/compilation_events.h"
#include "agent/events/dump_events.h"
#include "agent/events/free_events.h"
#include "agent/events/gc_events.h"
#include "agent/events/layout_events.h"
#include "agent/events/monitor_events.h"
#include "agent/events/thread_events.h"

namespace startrail {

// Returns the source that serves listen=.
inline LayoutEvents& AddJvmtiEvents(Session& session) {
  // First, so that at the end it lets go of a JVM that a viewer holds before the others call it.
  auto& layouts = session.Add<LayoutEvents>();
  session.Add<ThreadEvents>();
  session.Add<ClassEvents>();
  session.Add<GcEvents>(layouts);
  session.Add<MonitorEvents>();
  session.Add<FreeEvents>();
  session.Add<CompilationEvents>();
  session.Add<DumpEvents>();
  return layouts;
}

}  // namespace startrail
