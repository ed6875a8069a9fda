#include "agent/events/lock_table.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "agent/core/jvm_handles.h"
#include "agent/core/session.h"
#include "classfile/names.h"

namespace startrail {

LockTable::LockTable(Session& session, jvmtiEnv* jvmti, JNIEnv* jni,
                     const std::vector<ThreadStack>& threads)
    : session_(session), jvmti_(jvmti), jni_(jni) {
  for (const ThreadStack& thread : threads) {
    const LocalFrame frame(jni, 64);
    AddOwned(thread);
    AddAwaited(thread);
    if ((thread.state & JVMTI_THREAD_STATE_PARKED) != 0) AddParked(thread, threads);
  }
}

void LockTable::NoteWait(Session& session, jvmtiEnv* jvmti, jobject monitor) {
  const ObjectId id = session.object_ids().Of(monitor);
  jvmti->SetThreadLocalStorage(nullptr, reinterpret_cast<void*>(id));  // NOLINT(*-no-int-to-ptr)
}

jobject LockTable::NotedWait(jthread thread) {
  void* stored = nullptr;
  jvmti_->GetThreadLocalStorage(thread, &stored);
  if (stored == nullptr) return nullptr;
  const auto id = reinterpret_cast<jlong>(stored);
  const std::array tags = {id, id | ObjectIds::kAllocationSeen};
  jvmtiEnv* tagger = session_.object_ids().jvmti();
  JvmtiMemory<jobject> found(tagger);
  tagger->GetObjectsWithTags(tags.size(), tags.data(), found.count_out(), found.out(), nullptr);
  return found.items().empty() ? nullptr : found.items().front();
}

LockTable::Lock& LockTable::Involve(jobject object, const ThreadStack& thread) {
  Lock& lock = locks_[session_.object_ids().Of(object)];
  if (lock.class_name.empty()) {
    const LocalFrame frame(jni_);
    lock.class_name = JavaNameOfDescriptor(ClassSignature(jvmti_, jni_->GetObjectClass(object)));
  }
  lock.covered = lock.covered || thread.covered;
  return lock;
}

void LockTable::AddOwned(const ThreadStack& thread) {
  JvmtiMemory<jobject> owned(jvmti_);
  jvmti_->GetOwnedMonitorInfo(thread.thread, owned.count_out(), owned.out());
  jni_->EnsureLocalCapacity(*owned.count_out());
  for (jobject monitor : owned.items()) {
    absl::StrAppend(&Involve(monitor, thread).owners, "  owner ", thread.label, "\n");
  }
}

void LockTable::AddAwaited(const ThreadStack& thread) {
  const bool entering = (thread.state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER) != 0;
  if (!entering && (thread.state & JVMTI_THREAD_STATE_IN_OBJECT_WAIT) == 0) return;
  jobject monitor = nullptr;
  jvmti_->GetCurrentContendedMonitor(thread.thread, &monitor);
  if (monitor == nullptr && !entering) monitor = NotedWait(thread.thread);
  if (monitor == nullptr) return;
  absl::StrAppend(&Involve(monitor, thread).waiters, entering ? "  blocked " : "  waiting ",
                  thread.label, "\n");
}

void LockTable::AddParked(const ThreadStack& thread, const std::vector<ThreadStack>& threads) {
  jobject blocker =
      InheritedField(thread.thread, "Ljava/lang/Thread;", "parkBlocker", "Ljava/lang/Object;");
  if (blocker == nullptr) return;
  Lock& lock = Involve(blocker, thread);
  absl::StrAppend(&lock.waiters, "  parked ", thread.label, "\n");
  if (!lock.owners.empty()) return;
  jobject owner =
      InheritedField(blocker, "Ljava/util/concurrent/locks/AbstractOwnableSynchronizer;",
                     "exclusiveOwnerThread", "Ljava/lang/Thread;");
  if (owner == nullptr) return;
  for (const ThreadStack& other : threads) {
    if (jni_->IsSameObject(owner, other.thread) == JNI_FALSE) continue;
    absl::StrAppend(&Involve(blocker, other).owners, "  owner ", other.label, "\n");
  }
}

// FindClass could load the class, which the program would notice.
jobject LockTable::InheritedField(jobject object, std::string_view declaring_signature,
                                  const char* name, const char* descriptor) {
  for (jclass type = jni_->GetObjectClass(object); type != nullptr;
       type = jni_->GetSuperclass(type)) {
    if (ClassSignature(jvmti_, type) != declaring_signature) continue;
    jfieldID field = jni_->GetFieldID(type, name, descriptor);
    if (field != nullptr) return jni_->GetObjectField(object, field);
    jni_->ExceptionClear();
  }
  return nullptr;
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
