// Records the loading and unloading of classes.
#pragma once

#include "agent/core/event_source.h"

namespace startrail {

class ClassEvents : public EventSource {
 public:
  using EventSource::EventSource;
  absl::Status Start() override;
  void OnVmInit(Jni jni) override;
  void OnVmDeath(Jni jni) override;

 private:
  void OnLoad(Jni jni, jthread thread, jclass type);
  void OnPrepare(Jni jni, jthread thread, jclass type);
  void OnFree(jlong tag);
  void AnnounceAll(Jni jni);
  void Announce(Jni jni, jclass type);

  bool needs_class_files_ = false;
};

}  // namespace startrail
