#include "agent/core/threads.h"

#include <memory>

#include "agent/core/jvm_handles.h"
#include "classfile/names.h"

namespace startrail {
namespace {

thread_local ThreadState* states = nullptr;

// Empty while the JVM starts, and while a native thread attaches.
std::string NameOf(jvmtiEnv* jvmti, jthread thread) {
  jvmtiThreadInfo info{};
  if (jvmti->GetThreadInfo(thread, &info) != JVMTI_ERROR_NONE) return {};
  JvmtiMemory<char> name(jvmti);
  *name.out() = info.name;
  return ToUtf8(name.text());
}

}  // namespace

ThreadState& Threads::Current() {
  for (ThreadState* state = states; state != nullptr; state = state->next) {
    if (state->owner == this) return *state;
  }
  auto state = std::make_unique<ThreadState>();
  state->owner = this;
  state->next = states;
  state->id = IdOf(nullptr);
  state->log = recorder_.OpenLog(state->id);
  if (!scope_.CoversAllThreads()) {
    // The first thread runs long before it has a name.
    state->covered =
        scope_.CoversThread(state->id == ThreadId{1} ? "main" : NameOf(jvmti_, nullptr));
  }
  states = state.release();
  return *states;
}

void Threads::End(JNIEnv* jni) {
  ThreadState** link = &states;
  while (*link != nullptr && (*link)->owner != this) link = &(*link)->next;
  if (*link == nullptr) return;
  const std::unique_ptr<ThreadState> state(std::exchange(*link, (*link)->next));
  CloseWindow(jni, *state);
  if (state->window_holder != nullptr) jni->DeleteWeakGlobalRef(state->window_holder);
  if (state->exception != nullptr) jni->DeleteWeakGlobalRef(state->exception);
  recorder_.CloseLog(state->log);
  recorder_.Retire({RecordId::kThread, static_cast<uint64_t>(state->id)});
}

ThreadId Threads::IdOf(jthread thread) {
  const std::lock_guard lock(first_sight_);
  void* stored = nullptr;
  jvmti_->GetThreadLocalStorage(thread, &stored);
  if (stored != nullptr) return static_cast<ThreadId>(reinterpret_cast<uintptr_t>(stored));
  const ThreadId id = NewId();
  // NOLINTNEXTLINE(*-no-int-to-ptr)
  if (id != ThreadId{1}) jvmti_->SetThreadLocalStorage(thread, reinterpret_cast<void*>(id));
  recorder_.Emit(RecordId::kThread, {id, NameOf(jvmti_, thread), false});
  return id;
}

void Threads::KeepId(const ThreadState& current) {
  // NOLINTNEXTLINE(*-no-int-to-ptr)
  jvmti_->SetThreadLocalStorage(nullptr, reinterpret_cast<void*>(current.id));
}

void Threads::CloseWindow(JNIEnv* jni, const ThreadState& state) const {
  if (state.window_holder == nullptr) return;
  SatisfyJniCheck(jni);
  jni->SetLongField(state.window_holder, limit_field_, 0);
}

bool Threads::ProbesAreOff(JNIEnv* jni, const ThreadState& state) const {
  if (state.window_holder == nullptr) return false;
  SatisfyJniCheck(jni);
  return jni->GetLongField(state.window_holder, limit_field_) < 0;
}

}  // namespace startrail
