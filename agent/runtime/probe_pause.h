// Pauses the probes while the spec's window is closed, so that the program runs at nearly full
// speed. The writer still finds the window's edges; this only has the flow running by then.
// docs/design/windows.md has the rules.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

#include "agent/core/session.h"
#include "agent/instrument/selection.h"
#include "agent/runtime/foreign_frames.h"
#include "agent/runtime/probe_stores.h"

namespace startrail {

class ProbePause {
 public:
  ProbePause(Session& session, ProbeStores& stores, ForeignFrames& frames)
      : session_(session),
        stores_(stores),
        frames_(frames),
        selection_(ProbeSelection::Of(session.spec())) {}

  // Has the stores go live, paused or not.
  void GoLive(Jni jni);

  // Whether the current thread is to log the word. Before its first since a pause, logs its stack.
  bool Admits(Jni jni, ThreadState& thread, uint32_t word) {
    return thread.in_flow() || !thread.recording() || Join(jni, thread, word);
  }
  // These come around the entry of a method whose calls the window counts; the second after its
  // exit too.
  void BeforeWatchedCall(Jni jni, EdgeSet edges);
  void AfterWatchedEdge(ThreadState& thread);
  // The JVM lists no virtual threads, so their stacks must be followed from their start.
  void BeforeMount(Jni jni);

 private:
  enum class State : uint8_t { kStarting, kWaiting, kRunning, kOver };

  bool Join(Jni jni, ThreadState& thread, uint32_t word);
  // The mutex must be held.
  void Resume(Jni jni);
  bool IsStartNear() const;
  void FollowWindow(Jni jni);
  void FollowManualWindow(Jni jni, bool open);

  Session& session_;
  ProbeStores& stores_;
  ForeignFrames& frames_;
  const ProbeSelection selection_;
  std::mutex mutex_;
  std::atomic<State> state_ = State::kStarting;
  std::atomic<bool> has_mounted_ = false;  // a virtual thread
  WatchedCalls calls_;
};

}  // namespace startrail
