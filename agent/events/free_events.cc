#include "agent/events/free_events.h"

#include "agent/core/session.h"

namespace startrail {

absl::Status FreeEvents::Start() {
  if (!session().spec().Wants(RecordId::kObjectFree)) return absl::OkStatus();
  jvmtiEventCallbacks callbacks{};
  callbacks.ObjectFree = Callback<&FreeEvents::OnFree>;
  return Listen(session().object_ids().jvmti(), callbacks);
}

// The JVM holds frees back until it has time for them, or until the event is disabled.
void FreeEvents::OnVmDeath(JNIEnv* /*jni*/) {
  if (jvmti() != nullptr) {
    jvmti()->SetEventNotificationMode(JVMTI_DISABLE, JVMTI_EVENT_OBJECT_FREE, nullptr);
  }
}

void FreeEvents::OnFree(jlong tag) {
  if ((tag & ObjectIds::kAllocationSeen) != 0) {
    session().recorder().Emit(RecordId::kObjectFree, {ObjectIds::OfTag(tag)});
  }
}

}  // namespace startrail
