// Records the loading and unloading of classes.
#pragma once

#include "agent/core/event_source.h"

namespace startrail {

class ClassEvents : public EventSource {
 public:
  using EventSource::EventSource;
  absl::Status Start() override;
  void OnVmInit(JNIEnv* jni) override;
  void OnVmDeath(JNIEnv* jni) override;

 private:
  void OnLoad(JNIEnv* jni, jthread thread, jclass type);
  void OnFree(jlong tag);
  void Announce(JNIEnv* jni, jclass type);

  bool needs_class_files_ = false;
};

}  // namespace startrail
