// Gives threads their ids and their logs.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "agent/core/probe_window.h"
#include "agent/core/recent_exceptions.h"
#include "agent/jvm/jvmti.h"
#include "agent/output/recorder.h"
#include "spec/scope.h"

namespace startrail {

class Threads;

// Where the identity hashes of one test or task come from, under the option `repeatable`.
struct HashSequence {
  uint64_t seed = 0;
  absl::flat_hash_map<uint64_t, uint64_t> drawn = {};  // how many, by class
};

// What the agent keeps for one native thread. Only that thread touches it.
struct ThreadState {
  const Threads* owner = nullptr;
  ThreadState* next = nullptr;  // the same thread's state in another session
  ThreadLog* log = nullptr;
  ThreadId id = ThreadId::kNone;  // of the virtual thread, while one is mounted
  bool covered = true;            // by the spec's scope
  int muted = 0;
  bool anonymous = false;  // its Thread object does not have its id yet
  int pauses = 0;          // of the flow, when this thread last joined it
  int unstaged_locks = 0;

  ProbeWindow window;
  RecentExceptions exceptions;
  uint64_t exception_in_flight = 0;  // the number of the one that is unwinding the stack
  // The objects that have an id and await their constructor, the newest last.
  std::vector<std::pair<ClassId, ObjectId>> unconstructed;
  std::vector<HashSequence> hashes;  // one for each task that it is in, the innermost last
  bool starts_worker = false;        // the next thread that it starts is a pool's

  bool recording() const { return covered && muted == 0; }
  // Whether the writer knows its stack, so that its words make sense.
  bool in_flow() const;
  // Logs the words, and lets the probes store after them. Or mutes them, unless it is recording.
  void OpenWindow(Jni jni, std::span<const uint32_t> words = {}) const {
    window.Set(jni, !recording() ? ProbeWindow::kMuted
                    : in_flow()  ? ProbeWindow::Onto(log->Append(words), pauses)
                                 : ProbeWindow::kClosed);
  }
};

class Threads {
 public:
  // The environment's tags are used for nothing else. `asks_for_mounts`: there may be virtual
  // threads, and no engine says when they mount.
  Threads(JavaVM* vm, Jvmti jvmti, Recorder& recorder, const Scope& scope, bool asks_for_mounts)
      : vm_(vm),
        jvmti_(jvmti),
        recorder_(recorder),
        scope_(scope),
        asks_for_mounts_(asks_for_mounts) {}

  ThreadState& Current();
  // The same where the JVM cannot be called. A thread that is new gets its name later.
  ThreadState& CurrentWithoutJvm();
  bool CurrentHasState() const { return Find() != nullptr; }
  // Frees the current thread's state. It gets another if it has more to record.
  void Close(Jni jni);
  // The same for a thread that has ended, which the trace may then forget.
  void End(Jni jni);

  // These wait for no other thread, and work on one that is still attaching.
  ThreadId IdOf(jthread thread);
  // Whether the scope covers the thread.
  bool Covers(jthread thread);
  // Records the name that a known thread has now. `virtual_id` is for one that has no tag.
  void RecordName(Jni jni, jthread thread, ThreadId virtual_id = ThreadId::kNone);
  // Lets IdOf find the first thread, which runs before it has a Thread object.
  void KeepId(const ThreadState& current);
  // Takes the tag of a Thread object that has died. Safe during a collection.
  void Freed(jlong tag);
  ThreadId NewId() { return static_cast<ThreadId>(++last_id_); }
  // Takes every thread out of the flow, and those that start later too.
  void Pause() { ++pauses_; }
  int pauses() const { return pauses_.load(std::memory_order_relaxed); }

 private:
  friend class MountedScope;

  ThreadState* Find() const;
  ThreadState& Open(ThreadId id, bool covered);
  // The virtual thread on the current carrier, unless an engine follows those.
  jthread UnseenMount(Jni jni) const;

  JavaVM* vm_;
  Jvmti jvmti_;
  Recorder& recorder_;
  const Scope& scope_;
  const bool asks_for_mounts_;
  std::atomic<uint64_t> last_id_ = 0;
  std::atomic<int> pauses_ = 0;
  std::mutex first_sight_;
};

inline bool ThreadState::in_flow() const { return pauses == owner->pauses(); }

// Lends a carrier's state to the virtual thread that runs on it, where no probes do that.
class MountedScope {
 public:
  MountedScope(Threads& threads, ThreadState& state);
  MountedScope(const MountedScope&) = delete;
  MountedScope& operator=(const MountedScope&) = delete;
  ~MountedScope();

 private:
  ThreadState& state_;
  const ThreadId carrier_;
  const bool carrier_covered_;
};

// Keeps what the current thread does out of the trace, while the agent calls Java for its own ends.
class MutedScope {
 public:
  MutedScope(Threads& threads, Jni jni)
      : jni_(jni), state_(threads.Current()), window_(state_.window.Get(jni)) {
    ++state_.muted;
    state_.window.Set(jni, ProbeWindow::kMuted);
  }
  MutedScope(const MutedScope&) = delete;
  MutedScope& operator=(const MutedScope&) = delete;
  ~MutedScope() {
    state_.window.Set(jni_, window_);
    --state_.muted;
  }

 private:
  const Jni jni_;
  ThreadState& state_;
  const ProbeWindow::Fields window_;
};

}  // namespace startrail
