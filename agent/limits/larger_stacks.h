// Gives every thread a larger stack than it asks for, as traced frames are larger.
//
// A thread that Java starts gets it from the JVM. The main thread and native threads that attach
// have their stacks already, so their calls into Java run on a second one.
#pragma once

#include "agent/core/event_source.h"
#include "agent/loading/native_wrappers.h"

namespace startrail {

// A process has one.
class LargerStacks : public EventSource {
 public:
  LargerStacks(Session& session, NativeWrappers& wrappers)
      : EventSource(session), wrappers_(wrappers) {}
  absl::Status Start() override;
  void OnVmInit(Jni jni) override;

 private:
  NativeWrappers& wrappers_;
};

}  // namespace startrail
