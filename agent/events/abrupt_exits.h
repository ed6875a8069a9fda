// Ends the trace whole where the process exits without VMDeath: on a full heap, under
// -XX:+ExitOnOutOfMemoryError, and when native code calls exit.
#pragma once

#include "agent/core/event_source.h"

namespace startrail {

// Add it after HeapDumps, so that the dump of an OutOfMemoryError comes first.
class AbruptExits : public EventSource {
 public:
  using EventSource::EventSource;
  absl::Status Start() override;
  void OnVmInit(Jni jni) override;
  void OnDetach(Jni jni) override;

 private:
  void OnExhausted(Jni jni, jint flags, const void* reserved, const char* description);
};

}  // namespace startrail
