// Keeps the flow valid where a frame is ended from outside: by Thread.stop, or by a debugger that
// pops it, makes it return or throws into it.
//
// Probes expect an exception only from an instruction that can throw. One from outside may find the
// frame's position recorded already, or a probe half done. Where in doubt, a word is left out:
// replay ends a frame that lacks its exit, but cannot take back one too many.
#pragma once

#include <atomic>
#include <mutex>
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

  // As in AgentObserver.
  void OnStopping(Jni jni, jthread thread, jobject exception);
  void OnFrameDropped(Jni jni, jthread thread, const jvmtiFrameInfo& frame);

  // For StartrailProbes.afterStop.
  uint32_t AfterStop(Jni jni, jobject exception, uint32_t word);
  // For a slow probe of the current thread: its position, or 0 if that may be in the flow already.
  Token Unrecorded(Token position) const {
    return stopping_ && position == session_.threads().Current().log->LastToken() ? 0 : position;
  }

 private:
  // Gives whether the exception was on its way.
  bool Track(Jni jni, jobject exception, bool sent);
  // Adds to the flow of a thread that may not be the current one. An empty reason adds no note.
  void Report(Jni jni, jthread thread, std::span<const uint32_t> words, std::string_view reason,
              std::string_view detail);

  Session& session_;
  const ProbeSelection selection_;
  std::atomic<bool> stopping_ = false;
  std::mutex mutex_;
  std::vector<jweak> on_their_way_;
};

}  // namespace startrail
