#include "agent/events/lock_table.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "agent/core/session.h"
#include "agent/hotspot/vm/boot_class.h"
#include "classfile/names.h"

namespace startrail {
namespace {

// Every JVM has loaded it, for the sake of its own thread dumps.
constinit const BootClass kSynchronizer("java/util/concurrent/locks/AbstractOwnableSynchronizer");
constinit const BootField kOwner(kSynchronizer, "exclusiveOwnerThread", "Ljava/lang/Thread;");

struct LockTable {
  struct Lock {
    std::string class_name;
    std::string owners;
    std::string waiters;
    bool covered = false;
  };

  jobject NotedWait(jthread thread) {
    const auto noted = waits.find(session.threads().IdOf(thread));
    if (noted == waits.end()) return nullptr;
    const auto id = static_cast<jlong>(noted->second);
    const std::array tags = {id, id | ObjectIds::kAllocationSeen};
    const std::vector<jobject> found = OrEmpty(session.object_ids().jvmti().ObjectsWithTags(tags));
    return found.empty() ? nullptr : found.front();
  }

  Lock& Involve(jobject object, const ThreadStack& thread) {
    Lock& lock = locks[session.object_ids().Of(object)];
    if (lock.class_name.empty()) {
      const LocalFrame frame(jni);
      lock.class_name = JavaNameOfDescriptor(OrEmpty(jvmti.ClassSignature(jni.ClassOf(object))));
    }
    lock.covered = lock.covered || thread.covered;
    return lock;
  }

  void AddOwned(const ThreadStack& thread) {
    const std::vector<jobject> owned = OrEmpty(jvmti.OwnedMonitors(thread.thread));
    jni.AnnounceLocals(owned.size());
    for (jobject monitor : owned) {
      absl::StrAppend(&Involve(monitor, thread).owners, "  owner ", thread.label, "\n");
    }
  }

  void AddAwaited(const ThreadStack& thread) {
    const bool entering = (thread.state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER) != 0;
    if (!entering && (thread.state & JVMTI_THREAD_STATE_IN_OBJECT_WAIT) == 0) return;
    jobject monitor = jvmti.ContendedMonitor(thread.thread);
    if (monitor == nullptr && !entering) monitor = NotedWait(thread.thread);
    if (monitor == nullptr) return;
    absl::StrAppend(&Involve(monitor, thread).waiters, entering ? "  blocked " : "  waiting ",
                    thread.label, "\n");
  }

  void AddParked(const ThreadStack& thread, const std::vector<ThreadStack>& threads) {
    jobject blocker = jni.ObjectField(thread.thread, kParkBlocker.Get(jni));
    if (blocker == nullptr) return;
    Lock& lock = Involve(blocker, thread);
    absl::StrAppend(&lock.waiters, "  parked ", thread.label, "\n");
    if (!lock.owners.empty()) return;
    if (!jni.IsInstance(blocker, kSynchronizer.Get(jni))) return;
    jobject owner = jni.ObjectField(blocker, kOwner.Get(jni));
    for (const ThreadStack& other : threads) {
      if (!jni.IsSame(owner, other.thread)) continue;
      absl::StrAppend(&Involve(blocker, other).owners, "  owner ", other.label, "\n");
    }
  }

  Session& session;
  Jvmti jvmti;
  Jni jni;
  const NotedWaits& waits;
  std::map<ObjectId, Lock> locks = {};
};

}  // namespace

std::string DescribeLocks(Session& session, Jvmti jvmti, Jni jni,
                          const std::vector<ThreadStack>& threads, const NotedWaits& waits) {
  LockTable table{session, jvmti, jni, waits};
  for (const ThreadStack& thread : threads) {
    const LocalFrame frame(jni, 64);
    table.AddOwned(thread);
    table.AddAwaited(thread);
    if ((thread.state & JVMTI_THREAD_STATE_PARKED) != 0) table.AddParked(thread, threads);
  }
  std::string text;
  for (const auto& [id, lock] : table.locks) {
    if (!lock.covered) continue;
    absl::StrAppend(&text, DumpText(lock.class_name), " object ", static_cast<uint64_t>(id), "\n",
                    lock.owners, lock.waiters);
  }
  return text;
}

}  // namespace startrail
