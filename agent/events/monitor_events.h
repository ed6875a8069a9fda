// Records the monitor events that JVMTI reports: contention and waiting.
#pragma once

#include <set>

#include "agent/core/event_source.h"
#include "agent/core/session.h"
#include "proto/records/catalogue.h"
#include "proto/records/ids.h"

namespace startrail {

class MonitorEvents : public EventSource {
 public:
  using EventSource::EventSource;
  absl::Status Start() override;

 private:
  void OnContendedEnter(Jni jni, jthread thread, jobject monitor);
  void OnContendedEntered(Jni jni, jthread thread, jobject monitor);
  void OnWait(Jni jni, jthread thread, jobject monitor, jlong timeout);
  void OnWaited(Jni jni, jthread thread, jobject monitor, jboolean timed_out);
  void RecordContention(Jni jni, RecordId event, jobject monitor);
  void RecordWait(Jni jni, RecordId event, jobject monitor, int64_t timeout);
  ObjectId IdFor(RecordId event, jobject monitor);

  std::set<RecordId> with_object_ids_;
};

}  // namespace startrail
