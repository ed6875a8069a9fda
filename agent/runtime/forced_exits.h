// Keeps the flow valid where a frame is ended from outside: by Thread.stop, or by a debugger that
// pops it, makes it return or throws into it.
//
// Probes expect an exception only from an instruction that can throw. One from outside may find the
// frame's position recorded already, or a probe half done. Where in doubt, a word is left out:
// replay ends a frame that lacks its exit, but cannot take back one too many.
// With implied paths, the word of a return may promise more than then runs. So the thread's log
// holds its last word back until the exception has come. docs/design/probes.md has an example.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "agent/core/session.h"
#include "agent/instrument/selection.h"

namespace startrail {

// A process has one.
class ForcedExits {
 public:
  explicit ForcedExits(Session& session)
      : session_(session), selection_(ProbeSelection::Of(session.spec())) {}

  void ExpectImpliedPaths() { implies_paths_ = true; }

  // As in AgentObserver.
  void OnStopping(Jni jni, jthread thread, jobject exception);
  void OnFrameDropped(Jni jni, jthread thread, const jvmtiFrameInfo& frame);

  // If the exception came from outside, tells the reader which frame it hit. Must come before
  // anything else that the frame logs of it.
  void Locate(Jni jni, jobject exception, jint position);
  // For StartrailProbes.afterStop.
  jint AfterStop(Jni jni, jobject exception, jint word);
  // For a slow probe of the current thread: its position, or 0 if that may be in the flow already.
  Token Unrecorded(Token position) const { return stopping_ && IsInFlow(position) ? 0 : position; }

 private:
  bool IsInFlow(Token position) const;
  bool Returns(uint32_t word) const;
  std::optional<ThreadId> RecordedId(Jni jni, jthread thread) const;
  void HoldLastWord(Jni jni, jthread thread);
  // How many frames the method has that called the running probe.
  size_t FramesOfCaller(Jni jni) const;
  bool IsOnItsWay(Jni jni, jobject exception);
  // Gives whether the exception was on its way.
  bool Track(Jni jni, jobject exception, bool sent);
  // Adds to the flow of a thread that may not be the current one. An empty reason adds no note.
  void Report(Jni jni, jthread thread, std::span<const uint32_t> words, std::string_view reason,
              std::string_view detail);

  Session& session_;
  const ProbeSelection selection_;
  bool implies_paths_ = false;
  std::atomic<bool> stopping_ = false;
  std::mutex mutex_;
  std::vector<jweak> on_their_way_;
};

}  // namespace startrail
