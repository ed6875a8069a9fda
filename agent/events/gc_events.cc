#include "agent/events/gc_events.h"

#include "agent/core/session.h"

namespace startrail {

absl::Status GcEvents::Start() {
  const Spec& spec = session().spec();
  if (!spec.Wants(RecordId::kGcStart) && !spec.Wants(RecordId::kGcFinish) &&
      !spec.Wants(RecordId::kObjectFree)) {
    return absl::OkStatus();
  }
  jvmtiCapabilities capabilities{};
  capabilities.can_generate_garbage_collection_events = 1;
  jvmtiEventCallbacks callbacks{};
  callbacks.GarbageCollectionStart = Callback<&GcEvents::OnStart>;
  callbacks.GarbageCollectionFinish = Callback<&GcEvents::OnFinish>;
  return Listen(capabilities, callbacks);
}

void GcEvents::OnStart() {
  Recorder& recorder = session().recorder();
  // Every thread is stopped, so the collection and its frees follow all that they have done.
  recorder.CollectLogs();
  recorder.Emit(RecordId::kGcStart, {recorder.Now()});
}

void GcEvents::OnFinish() {
  Recorder& recorder = session().recorder();
  recorder.Emit(RecordId::kGcFinish, {recorder.Now()});
}

}  // namespace startrail
