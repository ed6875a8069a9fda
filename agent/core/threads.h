// Gives threads their ids and their logs.
#pragma once

#include <jvmti.h>

#include <atomic>
#include <cstdint>
#include <mutex>
#include <utility>
#include <vector>

#include "agent/output/recorder.h"
#include "spec/scope.h"

namespace startrail {

class Threads;

// What the agent keeps for one native thread. Only that thread touches it.
struct ThreadState {
  const Threads* owner = nullptr;
  ThreadState* next = nullptr;  // the same thread's state in another session
  ThreadLog* log = nullptr;
  ThreadId id = ThreadId::kNone;  // of the virtual thread, while one is mounted
  bool covered = true;            // by the spec's scope
  int muted = 0;
  // The Thread object through which probes reach the log, once they have asked for a window.
  jweak window_holder = nullptr;
  jweak exception = nullptr;  // the one that is unwinding the stack
  // The objects that have an id and await their constructor, the newest last.
  std::vector<std::pair<ClassId, ObjectId>> unconstructed;

  bool recording() const { return covered && muted == 0; }
};

class Threads {
 public:
  Threads(jvmtiEnv* jvmti, Recorder& recorder, const Scope& scope)
      : jvmti_(jvmti), recorder_(recorder), scope_(scope) {}

  ThreadState& Current();
  // Frees the current thread's state.
  void End(JNIEnv* jni);

  // For a platform thread that is alive; null means the current one.
  ThreadId IdOf(jthread thread);
  // Lets IdOf find the first thread. JVMTI must store nothing for it before it has a Thread
  // object, for the reason in Session::sees_early_classes.
  void KeepId(const ThreadState& current);
  ThreadId NewId() { return static_cast<ThreadId>(++last_id_); }

  // Tells the registry which field of Thread holds the end of the probes' window.
  void set_limit_field(jfieldID field) { limit_field_ = field; }
  // Makes the thread's next probe ask for a window, and so notice a change in recording().
  void CloseWindow(JNIEnv* jni, const ThreadState& state) const;
  // Whether the thread's probes are off, as they are inside an opaque method.
  bool ProbesAreOff(JNIEnv* jni, const ThreadState& state) const;

 private:
  jvmtiEnv* jvmti_;
  Recorder& recorder_;
  const Scope& scope_;
  std::atomic<uint64_t> last_id_ = 0;
  std::atomic<jfieldID> limit_field_ = nullptr;
  std::mutex first_sight_;
};

// Keeps what the current thread does out of the trace, while the agent calls Java for its own ends.
class MutedScope {
 public:
  MutedScope(Threads& threads, JNIEnv* jni) : state_(threads.Current()) {
    ++state_.muted;
    threads.CloseWindow(jni, state_);
  }
  MutedScope(const MutedScope&) = delete;
  MutedScope& operator=(const MutedScope&) = delete;
  ~MutedScope() { --state_.muted; }

 private:
  ThreadState& state_;
};

}  // namespace startrail
