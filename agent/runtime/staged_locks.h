// Lets the probes record the enters and exits of monitors without calling native code.
#pragma once

#include "agent/core/session.h"

namespace startrail {

class StagedLocks {
 public:
  explicit StagedLocks(Session& session) : session_(session) {}

  // Leaves the probes as they are if the collector may move an object between two pauses.
  void GoLive(Jni jni, jclass probes);
  // The thread has no stage, or no room in it. `carrier` is its Thread object.
  void LacksStage(Jni jni, jobject carrier);
  jlong FindObjectId(Jni jni, jobject object);

 private:
  Session& session_;
};

}  // namespace startrail
