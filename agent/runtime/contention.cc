#include "agent/runtime/contention.h"

#include "agent/core/session.h"
#include "agent/runtime/probes_class.h"

namespace startrail {

absl::Status Contention::Start() {
  if (!session().spec().Wants(RecordId::kMonitorContendedExit)) return absl::OkStatus();
  jvmtiCapabilities capabilities{};
  capabilities.can_generate_monitor_events = 1;
  jvmtiEventCallbacks callbacks{};
  callbacks.MonitorContendedEnter = Callback<&Contention::Count<1>>;
  callbacks.MonitorContendedEntered = Callback<&Contention::Count<-1>>;
  return Listen(capabilities, callbacks);
}

void Contention::OnVmInit(Jni jni) {
  jclass probes = kProbesBootClass.Get(jni);
  jfieldID field = jni.StaticFieldId(probes, "contenders", "I");
  const std::lock_guard lock(mutex_);
  probes_ = probes;
  contenders_field_ = field;
}

template <int kChange>
void Contention::Count(Jni jni, jthread /*thread*/, jobject monitor) {
  const ObjectId id = session().object_ids().Of(monitor);
  const std::lock_guard lock(mutex_);
  if ((waiting_[id] += kChange) <= 0) waiting_.erase(id);
  // While this is zero, the probes at exits stay out of native code.
  if (probes_ != nullptr) {
    jni.SetStaticField(probes_, contenders_field_, static_cast<jint>(waiting_.size()));
  }
}

bool Contention::IsContended(ObjectId monitor) {
  const std::lock_guard lock(mutex_);
  return waiting_.contains(monitor);
}

}  // namespace startrail
