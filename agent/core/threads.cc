#include "agent/core/threads.h"

#include <memory>
#include <tuple>

#include "agent/hotspot/vm/boot_class.h"
#include "classfile/names.h"

namespace startrail {
namespace {

thread_local ThreadState* states = nullptr;

// In the tag of a Thread object, beside its id.
constexpr jlong kVirtualBit = jlong{1} << 62;

constinit const BootClass kVirtualThreadClass("java/lang/VirtualThread");
constinit const BootField kCarrier(kVirtualThreadClass, "carrierThread", "Ljava/lang/Thread;");

// Empty while the JVM starts, and while a native thread attaches.
std::string NameOf(Jni jni, jthread thread) {
  if (thread == nullptr) return {};
  const LocalFrame frame(jni);
  return ToUtf8(OrEmpty(jni.Text(jni.ObjectField(thread, kThreadName.Get(jni)))));
}

}  // namespace

ThreadState* Threads::Find() const {
  ThreadState* state = states;
  while (state != nullptr && state->owner != this) state = state->next;
  return state;
}

ThreadState& Threads::Open(ThreadId id, bool covered) {
  auto state = std::make_unique<ThreadState>();
  state->owner = this;
  state->next = states;
  state->id = id;
  state->log = recorder_.OpenLog(id);
  state->covered = covered;
  states = state.release();
  return *states;
}

ThreadState& Threads::Current() {
  ThreadState* const state = Find();
  if (state != nullptr && !state->anonymous) return *state;
  const Jni jni = CurrentJni(vm_);
  const LocalFrame frame(jni);
  if (state != nullptr) {
    state->anonymous = false;
    KeepId(*state);
    RecordName(jni, jvmti_.CurrentThread());
    return *state;
  }
  jthread mounted = UnseenMount(jni);
  jthread thread =
      mounted != nullptr ? jni.ObjectField(mounted, kCarrier.Get(jni)) : jvmti_.CurrentThread();
  const ThreadId id = IdOf(thread);
  // The first thread runs long before it has a name.
  return Open(id, id == ThreadId{1} ? scope_.CoversThread("main") : Covers(thread));
}

ThreadState& Threads::CurrentWithoutJvm() {
  if (ThreadState* const state = Find()) return *state;
  const ThreadId id = NewId();
  recorder_.Emit(RecordId::kThread, {id, "", false});
  ThreadState& state = Open(id, scope_.CoversThread(""));
  state.anonymous = true;
  return state;
}

void Threads::End(Jni jni) {
  const ThreadState* const state = Find();
  if (state == nullptr) return;
  const ThreadId id = state->id;
  Close(jni);
  recorder_.Retire({RecordId::kThread, static_cast<uint64_t>(id)});
}

void Threads::Close(Jni jni) {
  ThreadState** link = &states;
  while (*link != nullptr && (*link)->owner != this) link = &(*link)->next;
  if (*link == nullptr) return;
  const std::unique_ptr<ThreadState> state(std::exchange(*link, (*link)->next));
  state->window.CloseAndUnbind(jni);
  state->exceptions.Clear(jni);
  recorder_.CloseLog(state->log);
}

ThreadId Threads::IdOf(jthread thread) {
  const auto known = [&] {
    return static_cast<ThreadId>(jvmti_.Tag(thread).value_or(0) & ~kVirtualBit);
  };
  if (const ThreadId id = known(); id != ThreadId::kNone) return id;
  const Jni jni = CurrentJni(vm_);
  const std::string name = NameOf(jni, thread);
  const bool is_virtual = asks_for_mounts_ && jni.IsInstance(thread, kVirtualThreadClass.Get(jni));
  const std::lock_guard lock(first_sight_);
  if (const ThreadId id = known(); id != ThreadId::kNone) return id;
  const ThreadId id = NewId();
  recorder_.Emit(RecordId::kThread, {id, name, is_virtual});
  // Without an object, only the thread's own state has the id.
  std::ignore = jvmti_.SetTag(thread, static_cast<jlong>(id) | (is_virtual ? kVirtualBit : 0));
  return id;
}

bool Threads::Covers(jthread thread) {
  return scope_.CoversAllThreads() || scope_.CoversThread(NameOf(CurrentJni(vm_), thread));
}

void Threads::RecordName(Jni jni, jthread thread, ThreadId virtual_id) {
  const jlong tag = virtual_id != ThreadId::kNone ? static_cast<jlong>(virtual_id) | kVirtualBit
                                                  : jvmti_.Tag(thread).value_or(0);
  const std::string name = NameOf(jni, thread);
  if (tag == 0 || name.empty()) return;
  recorder_.Emit(RecordId::kThread, {tag & ~kVirtualBit, name, (tag & kVirtualBit) != 0});
}

void Threads::KeepId(const ThreadState& current) {
  std::ignore = jvmti_.SetTag(jvmti_.CurrentThread(), static_cast<jlong>(current.id));
}

void Threads::Freed(jlong tag) {
  if ((tag & kVirtualBit) != 0)
    recorder_.Retire({RecordId::kThread, static_cast<uint64_t>(tag & ~kVirtualBit)});
}

jthread Threads::UnseenMount(Jni jni) const {
  if (!asks_for_mounts_) return nullptr;
  jthread thread = jvmti_.CurrentThread();
  return thread != nullptr && jni.IsInstance(thread, kVirtualThreadClass.Get(jni)) ? thread
                                                                                   : nullptr;
}

MountedScope::MountedScope(Threads& threads, ThreadState& state)
    : state_(state), carrier_(state.id), carrier_covered_(state.covered) {
  if (!threads.asks_for_mounts_) return;
  const Jni jni = CurrentJni(threads.vm_);
  const LocalFrame frame(jni);
  jthread mounted = threads.UnseenMount(jni);
  if (mounted == nullptr) return;
  state.id = threads.IdOf(mounted);
  state.covered = threads.Covers(mounted);
  state.log->SwitchTo(state.id);
}

// This queues the virtual thread's records, ahead of those that it makes on its next carrier.
MountedScope::~MountedScope() {
  state_.id = carrier_;
  state_.covered = carrier_covered_;
  state_.log->SwitchTo(carrier_);
}

}  // namespace startrail
