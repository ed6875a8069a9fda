// Works out which threads own, and which wait for, each lock, and writes that as text.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "agent/events/thread_stacks.h"
#include "agent/jvm/jvmti.h"
#include "proto/records/ids.h"

namespace startrail {

// From JDK 23 on, JVMTI does not tell on which object a thread is in Object.wait. So a thread that
// begins to wait must say so here.
using NotedWaits = std::map<ThreadId, ObjectId>;

// The locks that a thread in the spec's scope has to do with. Parked threads need no capability.
// Monitors need can_get_owned_monitor_info and can_get_current_contended_monitor, and are left out
// without them.
std::string DescribeLocks(Session& session, Jvmti jvmti, Jni jni,
                          const std::vector<ThreadStack>& threads, const NotedWaits& waits);

}  // namespace startrail
