// Records the death of objects whose allocation was seen.
#pragma once

#include "agent/core/event_source.h"

namespace startrail {

class FreeEvents : public EventSource {
 public:
  using EventSource::EventSource;
  absl::Status Start() override;
  void OnVmDeath(Jni jni) override;
  void OnDetach(Jni jni) override;

 private:
  void OnGcFinish();
};

}  // namespace startrail
