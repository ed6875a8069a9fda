// Knows which monitors have a thread waiting to enter, for MonitorContendedExit.
#pragma once

#include <mutex>

#include "absl/container/flat_hash_map.h"
#include "agent/core/event_source.h"
#include "proto/records/ids.h"

namespace startrail {

class Contention : public EventSource {
 public:
  using EventSource::EventSource;
  absl::Status Start() override;
  void OnVmInit(Jni jni) override;

  bool IsContended(ObjectId monitor);

 private:
  template <int kChange>
  void Count(Jni jni, jthread thread, jobject monitor);

  jclass probes_ = nullptr;
  jfieldID contenders_field_ = nullptr;
  std::mutex mutex_;
  absl::flat_hash_map<ObjectId, int> waiting_;
};

}  // namespace startrail
