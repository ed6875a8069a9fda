#include "agent/events/gc_events.h"

#include <string>
#include <utility>

#include "agent/core/session.h"

namespace startrail {

absl::Status GcEvents::Start() {
  const Spec& spec = session().spec();
  records_ = spec.Wants(RecordId::kGcStart) || spec.Wants(RecordId::kGcFinish) ||
             spec.Wants(RecordId::kObjectFree) || spec.Wants(RecordId::kHeapLayout);
  if (!records_ && session().options().listen.empty()) return absl::OkStatus();
  jvmtiCapabilities capabilities{};
  capabilities.can_generate_garbage_collection_events = 1;
  jvmtiEventCallbacks callbacks{};
  callbacks.GarbageCollectionStart = Callback<&GcEvents::OnStart>;
  callbacks.GarbageCollectionFinish = Callback<&GcEvents::OnFinish>;
  return Listen(capabilities, callbacks);
}

void GcEvents::FindDetails() {
  const auto wants = [&](const char* field) {
    return session().spec().Has(RecordId::kGcFinish, field);
  };
  const Collector collector = FindCollector(session().structs());
  if (wants("used_before") || wants("used_object_space") || wants("total_object_space")) {
    if (auto gauge = FindHeapGauge(session().structs(), collector); gauge.ok()) {
      gauge_ = *std::move(gauge);
    } else {
      session().Untraced(ClassId::kNone, MethodId::kNone, "gc-heap-use",
                         "GCFinish has 0 for every size: " + std::string(gauge.status().message()));
    }
  }
  if (wants("cause") || wants("kind")) {
    if (auto labels = PauseLabels::Find(session().structs(), collector); labels.ok()) {
      labels_ = *std::move(labels);
    } else {
      session().Untraced(
          ClassId::kNone, MethodId::kNone, "gc-cause",
          "GCFinish has no cause or kind: " + std::string(labels.status().message()));
    }
  }
  if (labels_ && !labels_->tells_kinds() && wants("kind")) {
    session().Untraced(ClassId::kNone, MethodId::kNone, "gc-kind",
                       "GCFinish has no kind: this collector counts all its pauses as one kind");
  }
}

void GcEvents::OnStart() {
  if (!std::exchange(seen_start_, true)) FindDetails();
  if (gauge_) used_before_ = gauge_().used;
  if (labels_) labels_->Begin();
  Recorder& recorder = session().recorder();
  // Every thread is stopped, so the collection and its frees follow all that they have done.
  if (records_) recorder.CollectLogs();
  recorder.Emit(RecordId::kGcStart, {recorder.Now()});
  layouts_.OnPauseStart();
}

void GcEvents::OnFinish() {
  if (!seen_start_) return;  // the agent attached during this pause
  layouts_.OnPauseOver();
  Recorder& recorder = session().recorder();
  const uint64_t time = recorder.Now();
  const HeapUse use = gauge_ ? gauge_() : HeapUse();
  const PauseLabel label = labels_ ? labels_->End() : PauseLabel();
  recorder.Emit(RecordId::kGcFinish,
                {time, used_before_, use.used, use.committed, label.cause, label.kind});
  layouts_.OnPauseEnd();
}

}  // namespace startrail
