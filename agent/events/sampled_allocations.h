// Has the JVM report every object that it allocates. That is the step engine's source of
// ObjectAlloc, and the only way to see the objects that the JVM or JNI code makes.
#pragma once

#include <atomic>
#include <string>

#include "agent/core/event_source.h"
#include "agent/core/session.h"

namespace startrail {

class SampledAllocations : public EventSource {
 public:
  using EventSource::EventSource;
  absl::Status Start() override;
  void OnVmInit(Jni jni) override;

 private:
  struct Wanted {
    bool event = false;
    bool ids = false;
  };

  void OnAllocation(Jni jni, jthread thread, jobject object, jclass type, jlong size);
  // Also moves `site` from a native method that allocates for the program to its caller.
  bool IsProgramsOwn(Jni jni, Site& site, const std::string& signature);

  Wanted by_program_;
  Wanted by_jvm_;
  std::atomic<bool> sampling_ = false;
};

}  // namespace startrail
