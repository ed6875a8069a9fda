// Records each SIGQUIT, and with it a dump of the threads and their locks.
#pragma once

#include "agent/core/event_source.h"

namespace startrail {

class DumpEvents : public EventSource {
 public:
  using EventSource::EventSource;
  absl::Status Start() override;

 private:
  void OnRequest();
  void OnWait(JNIEnv* jni, jthread thread, jobject monitor, jlong timeout);
  void Dump(JNIEnv* jni);

  bool with_locks_ = false;
};

}  // namespace startrail
