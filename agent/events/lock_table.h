// Works out which threads own, and which wait for, each lock, and writes that as text.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "agent/events/thread_stacks.h"
#include "agent/jvm/jvmti.h"
#include "proto/records/ids.h"

namespace startrail {

class LockTable {
 public:
  // From JDK 23 on, JVMTI does not tell on which object a thread is in Object.wait. So a thread
  // that begins to wait must say so here.
  using Waits = std::map<ThreadId, ObjectId>;

  // Parked threads need no capability. Monitors need can_get_owned_monitor_info and
  // can_get_current_contended_monitor, and are left out without them.
  LockTable(Session& session, Jvmti jvmti, Jni jni, const std::vector<ThreadStack>& threads,
            const Waits& waits);

  // The locks that a thread in the spec's scope has to do with.
  std::string Describe() const;

 private:
  struct Lock {
    std::string class_name;
    std::string owners;
    std::string waiters;
    bool covered = false;
  };

  Lock& Involve(jobject object, const ThreadStack& thread);
  void AddOwned(const ThreadStack& thread);
  void AddAwaited(const ThreadStack& thread);
  void AddParked(const ThreadStack& thread, const std::vector<ThreadStack>& threads);
  jobject NotedWait(jthread thread);

  Session& session_;
  Jvmti jvmti_;
  Jni jni_;
  const Waits& waits_;
  std::map<ObjectId, Lock> locks_;
};

}  // namespace startrail
