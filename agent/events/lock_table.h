// Works out which threads own, and which wait for, each lock, and writes that as text.
#pragma once

#include <jvmti.h>

#include <map>
#include <string>
#include <vector>

#include "agent/events/thread_stacks.h"
#include "proto/ids.h"

namespace startrail {

class LockTable {
 public:
  // Parked threads need no capability. Monitors need can_get_owned_monitor_info and
  // can_get_current_contended_monitor, and are left out without them.
  LockTable(Session& session, jvmtiEnv* jvmti, JNIEnv* jni,
            const std::vector<ThreadStack>& threads);

  // From JDK 23 on, JVMTI does not tell on which object a thread is in Object.wait. So a thread
  // that begins to wait must say so here.
  static void NoteWait(Session& session, jvmtiEnv* jvmti, jobject monitor);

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
  // Null unless the object's class is, or extends, the one with this signature.
  jobject InheritedField(jobject object, std::string_view declaring_signature, const char* name,
                         const char* descriptor);

  Session& session_;
  jvmtiEnv* jvmti_;
  JNIEnv* jni_;
  std::map<ObjectId, Lock> locks_;
};

}  // namespace startrail
