// The event sources that need nothing but JVMTI callbacks, and so also work after an attach.
#pragma once

#include "agent/core/session.h"
#include "agent/events/class_events.h"
#include "agent/events/compilation_events.h"
#include "agent/events/dump_events.h"
#include "agent/events/free_events.h"
#include "agent/events/gc_events.h"
#include "agent/events/monitor_events.h"
#include "agent/events/thread_events.h"

namespace startrail {

inline void AddJvmtiEvents(Session& session) {
  session.Add<ThreadEvents>();
  session.Add<ClassEvents>();
  session.Add<GcEvents>();
  session.Add<MonitorEvents>();
  session.Add<FreeEvents>();
  session.Add<CompilationEvents>();
  session.Add<DumpEvents>();
}

}  // namespace startrail
