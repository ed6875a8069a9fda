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

}  // namespace

LockTable::LockTable(Session& session, Jvmti jvmti, Jni jni,
                     const std::vector<ThreadStack>& threads, const Waits& waits)
    : session_(session), jvmti_(jvmti), jni_(jni), waits_(waits) {
  for (const ThreadStack& thread : threads) {
    const LocalFrame frame(jni, 64);
    AddOwned(thread);
    AddAwaited(thread);
    if ((thread.state & JVMTI_THREAD_STATE_PARKED) != 0) AddParked(thread, threads);
  }
}

jobject LockTable::NotedWait(jthread thread) {
  const auto noted = waits_.find(session_.threads().IdOf(thread));
  if (noted == waits_.end()) return nullptr;
  const auto id = static_cast<jlong>(noted->second);
  const std::array tags = {id, id | ObjectIds::kAllocationSeen};
  const std::vector<jobject> found = OrEmpty(session_.object_ids().jvmti().ObjectsWithTags(tags));
  return found.empty() ? nullptr : found.front();
}

LockTable::Lock& LockTable::Involve(jobject object, const ThreadStack& thread) {
  Lock& lock = locks_[session_.object_ids().Of(object)];
  if (lock.class_name.empty()) {
    const LocalFrame frame(jni_);
    lock.class_name = JavaNameOfDescriptor(OrEmpty(jvmti_.ClassSignature(jni_.ClassOf(object))));
  }
  lock.covered = lock.covered || thread.covered;
  return lock;
}

void LockTable::AddOwned(const ThreadStack& thread) {
  const std::vector<jobject> owned = OrEmpty(jvmti_.OwnedMonitors(thread.thread));
  jni_.AnnounceLocals(owned.size());
  for (jobject monitor : owned) {
    absl::StrAppend(&Involve(monitor, thread).owners, "  owner ", thread.label, "\n");
  }
}

void LockTable::AddAwaited(const ThreadStack& thread) {
  const bool entering = (thread.state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER) != 0;
  if (!entering && (thread.state & JVMTI_THREAD_STATE_IN_OBJECT_WAIT) == 0) return;
  jobject monitor = jvmti_.ContendedMonitor(thread.thread);
  if (monitor == nullptr && !entering) monitor = NotedWait(thread.thread);
  if (monitor == nullptr) return;
  absl::StrAppend(&Involve(monitor, thread).waiters, entering ? "  blocked " : "  waiting ",
                  thread.label, "\n");
}

void LockTable::AddParked(const ThreadStack& thread, const std::vector<ThreadStack>& threads) {
  jobject blocker = jni_.ObjectField(thread.thread, kParkBlocker.Get(jni_));
  if (blocker == nullptr) return;
  Lock& lock = Involve(blocker, thread);
  absl::StrAppend(&lock.waiters, "  parked ", thread.label, "\n");
  if (!lock.owners.empty()) return;
  if (!jni_.IsInstance(blocker, kSynchronizer.Get(jni_))) return;
  jobject owner = jni_.ObjectField(blocker, kOwner.Get(jni_));
  for (const ThreadStack& other : threads) {
    if (!jni_.IsSame(owner, other.thread)) continue;
    absl::StrAppend(&Involve(blocker, other).owners, "  owner ", other.label, "\n");
  }
}

std::string LockTable::Describe() const {
  std::string text;
  for (const auto& [id, lock] : locks_) {
    if (!lock.covered) continue;
    absl::StrAppend(&text, DumpText(lock.class_name), " object ", static_cast<uint64_t>(id), "\n",
                    lock.owners, lock.waiters);
  }
  return text;
}

}  // namespace startrail
