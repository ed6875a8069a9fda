// Records the start and finish of garbage collections.
#pragma once

#include "agent/core/event_source.h"

namespace startrail {

class GcEvents : public EventSource {
 public:
  using EventSource::EventSource;
  absl::Status Start() override;

 private:
  void OnStart();
  void OnFinish();
};

}  // namespace startrail
