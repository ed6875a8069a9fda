// Gives a carrier's log to the virtual thread that runs on it. The log changes hands exactly where
// the stack does, so each thread's entries and exits pair up, and no virtual thread needs a buffer.
#pragma once

#include <mutex>

#include "absl/container/flat_hash_map.h"
#include "agent/core/session.h"
#include "agent/jvm/jni.h"
#include "agent/runtime/slow_allocations.h"

namespace startrail {

class VirtualThreads {
 public:
  // The parts of a ThreadState that go with a virtual thread from one carrier to the next.
  struct Work {
    decltype(ThreadState::unconstructed) unconstructed;
    decltype(ThreadState::hashes) hashes;
  };

  VirtualThreads(Session& session, SlowAllocations& allocations);

  // Negative if the scope leaves the thread out; 0 unless it is a virtual thread that has run.
  static jlong SignedId(Jni jni, jthread thread);

  // The current carrier is about to run this thread.
  void Mounting(Jni jni, jobject virtual_thread);
  void Entering(Jni jni);
  void Left(Jni jni, jobject continuation);

 private:
  Session& session_;
  SlowAllocations& allocations_;
  bool with_object_ids_;
  std::mutex mutex_;
  absl::flat_hash_map<ThreadId, Work> suspended_;  // those that have any
};

}  // namespace startrail
