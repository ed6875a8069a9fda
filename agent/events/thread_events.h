// Records the start and end of platform threads.
#pragma once

#include <mutex>
#include <set>

#include "agent/core/event_source.h"
#include "agent/core/threads.h"

namespace startrail {

class ThreadEvents : public EventSource {
 public:
  using EventSource::EventSource;
  absl::Status Start() override;
  void OnVmInit(Jni jni) override;

 private:
  void OnStart(Jni jni, jthread thread);
  void OnEnd(Jni jni, jthread thread);
  // `own` is the state of the thread, if that is the current one.
  void Announce(Jni jni, jthread thread, ThreadState* own);

  std::mutex mutex_;
  // The threads that were announced at VMInit, and may yet get their own event.
  std::set<ThreadId> early_;
  bool with_object_ids_ = false;
};

}  // namespace startrail
