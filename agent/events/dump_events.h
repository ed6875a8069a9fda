// Records each SIGQUIT, and with it a dump of the threads and their locks.
#pragma once

#include <mutex>

#include "agent/core/event_source.h"
#include "agent/events/lock_table.h"

namespace startrail {

class DumpEvents : public EventSource {
 public:
  using EventSource::EventSource;
  absl::Status Start() override;

 private:
  void OnRequest();
  void OnWait(Jni jni, jthread thread, jobject monitor, jlong timeout);
  void OnWaited(Jni jni, jthread thread, jobject monitor, jboolean timed_out);
  void Dump(Jni jni);

  bool with_locks_ = false;
  std::mutex mutex_;
  LockTable::Waits waits_;
};

}  // namespace startrail
