#include "agent/events/free_events.h"

#include "agent/core/session.h"

namespace startrail {

absl::Status FreeEvents::Start() {
  if (!session().spec().Wants(RecordId::kObjectFree)) return absl::OkStatus();
  jvmtiCapabilities capabilities{};
  capabilities.can_generate_garbage_collection_events = 1;
  jvmtiEventCallbacks callbacks{};
  callbacks.GarbageCollectionFinish = Callback<&FreeEvents::OnGcFinish>;
  return Listen(capabilities, callbacks);
}

void FreeEvents::OnVmDeath(Jni jni) { session().watched_objects().Sweep(jni); }

void FreeEvents::OnDetach(Jni jni) { session().watched_objects().Release(jni); }

void FreeEvents::OnGcFinish() { session().watched_objects().OnPauseEnd(); }

}  // namespace startrail
