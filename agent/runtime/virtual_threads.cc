#include "agent/runtime/virtual_threads.h"

#include <string>
#include <utility>

#include "agent/hotspot/vm/boot_class.h"
#include "agent/jvm/jvmti.h"
#include "classfile/names.h"

namespace startrail {
namespace {

// The thread that does not have the log just now: the virtual one, and then its carrier.
struct Waiting {
  ThreadId id = ThreadId::kNone;
  bool covered = true;
  VirtualThreads::Work work;
};

struct Mount {
  Waiting other;
  int depth = 0;  // continuations can nest, through the JDK's internal interface
  bool starts = false;
  std::string name;
  ObjectId object = ObjectId::kNone;
};

thread_local Mount mount;

constinit const BootField kThreadIdField(kThreadClass, "startrailId", "J");
constinit const BootClass kContinuationClass("jdk/internal/vm/Continuation");
constinit const BootField kDone(kContinuationClass, "done", "Z");

void Exchange(Jni jni, ThreadState& thread) {
  std::swap(thread.id, mount.other.id);
  std::swap(thread.covered, mount.other.covered);
  std::swap(thread.unconstructed, mount.other.work.unconstructed);
  std::swap(thread.hashes, mount.other.work.hashes);
  thread.log->SwitchTo(thread.id);
  if (thread.covered != mount.other.covered) thread.OpenWindow(jni);
}

}  // namespace

VirtualThreads::VirtualThreads(Session& session, SlowAllocations& allocations)
    : session_(session),
      allocations_(allocations),
      with_object_ids_(session.spec().Has(RecordId::kThreadStart, "thread_id")) {}

jlong VirtualThreads::SignedId(Jni jni, jthread thread) {
  return jni.LongField(thread, kThreadIdField.Get(jni)).value_or(0);
}

void VirtualThreads::Mounting(Jni jni, jobject virtual_thread) {
  jlong id = SignedId(jni, virtual_thread);
  mount.starts = id == 0;
  if (mount.starts) {
    mount.name = ToUtf8(OrEmpty(jni.Text(jni.ObjectField(virtual_thread, kThreadName.Get(jni)))));
    mount.object =
        with_object_ids_ ? session_.object_ids().OfThread(virtual_thread) : ObjectId::kNone;
    id = static_cast<jlong>(session_.threads().NewId());
    session_.recorder().Emit(RecordId::kThread, {id, mount.name, true});
    if (!session_.spec().scope.CoversThread(mount.name)) id = -id;
    jni.SetField(virtual_thread, kThreadIdField.Get(jni), id);
  }
  mount.other.id = static_cast<ThreadId>(std::abs(id));
  mount.other.covered = id > 0;
}

void VirtualThreads::Entering(Jni jni) {
  if (mount.other.id == ThreadId::kNone || mount.depth++ > 0) return;
  {
    const std::lock_guard lock(mutex_);
    if (auto node = suspended_.extract(mount.other.id)) mount.other.work = std::move(node.mapped());
  }
  ThreadState& thread = session_.threads().Current();
  Exchange(jni, thread);
  if (mount.starts) {
    session_.Record({}, RecordId::kThreadStart,
                    {session_.recorder().Now(), mount.name, "VirtualThreads", "system",
                     mount.object, thread.id});
  }
}

void VirtualThreads::Left(Jni jni, jobject continuation) {
  if (mount.depth == 0 || --mount.depth > 0) return;

  ThreadState& thread = session_.threads().Current();
  if (jni.BooleanField(continuation, kDone.Get(jni)) == JNI_TRUE) {
    allocations_.Abandon(thread, 0);
    thread.hashes.clear();
    session_.Record({}, RecordId::kThreadEnd, {session_.recorder().Now()});
    session_.recorder().Retire({RecordId::kThread, static_cast<uint64_t>(thread.id)});
  }
  Exchange(jni, thread);
  Waiting left = std::exchange(mount.other, {});
  if (!left.work.unconstructed.empty() || !left.work.hashes.empty()) {
    const std::lock_guard lock(mutex_);
    suspended_[left.id] = std::move(left.work);
  }
}

}  // namespace startrail
