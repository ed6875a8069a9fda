// Records the start and finish of garbage collections, with heap use, cause and kind.
#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "agent/core/session.h"
#include "agent/events/event_sources.h"
#include "agent/events/layout_events.h"
#include "agent/hotspot/gc/collection_count.h"
#include "agent/hotspot/gc/heap_gauge.h"
#include "agent/hotspot/gc/pause_labels.h"

namespace startrail {
namespace {

// The JVM runs one pause at a time, so the callbacks do not race with each other.
class GcEvents : public EventSource {
 public:
  GcEvents(Session& session, LayoutEvents& layouts) : EventSource(session), layouts_(layouts) {}

  absl::Status Start() override {
    const Spec& spec = session().spec();
    records_ = spec.Wants(RecordId::kGcStart) || spec.Wants(RecordId::kGcFinish) ||
               spec.Wants(RecordId::kObjectFree) || spec.Wants(RecordId::kHeapLayout);
    if (!records_ && session().options().listen.empty()) return absl::OkStatus();
    capabilities().can_generate_garbage_collection_events = 1;
    callbacks().GarbageCollectionStart = Callback<&GcEvents::OnStart>;
    callbacks().GarbageCollectionFinish = Callback<&GcEvents::OnFinish>;
    return Listen();
  }

  void OnVmInit(Jni /*jni*/) override {
    const VmStructs& structs = session().structs();
    if (!records_ || AnnouncesEveryPause(VmFlags(structs))) return;
    const void* const count = CollectionCount(structs);
    const std::scoped_lock lock(mutex_);
    if (count != nullptr) counted_ = ReadAt<uint32_t>(static_cast<Address>(count));
    count_ = static_cast<Address>(count);
  }

  void OnVmDeath(Jni /*jni*/) override { NoteUnannounced(); }

 private:
  // The lock is for the thread that ends the trace, which may run during a pause.
  void NoteUnannounced() {
    if (count_ == nullptr) return;
    const std::scoped_lock lock(mutex_);
    if (in_pause_) return;
    const auto count = ReadAt<uint32_t>(count_);
    if (const uint32_t missed = count - std::exchange(counted_, count); missed != 0) {
      session().recorder().Emit(
          RecordId::kLost,
          {"collection",
           "the JVM did not announce a collection for a heap dump or a class histogram", missed});
    }
  }

  void SetInPause(bool in_pause) {
    const std::scoped_lock lock(mutex_);
    in_pause_ = in_pause;
    if (count_ != nullptr) counted_ = ReadAt<uint32_t>(count_);
  }

  void OnStart() {
    NoteUnannounced();
    SetInPause(true);
    if (!std::exchange(seen_start_, true)) FindDetails();
    if (gauge_) used_before_ = gauge_().used;
    if (labels_) labels_->Begin();
    Recorder& recorder = session().recorder();
    // Every thread is stopped, so the collection and its frees follow all that they have done.
    if (records_) recorder.CollectLogs();
    recorder.Emit(RecordId::kGcStart, {recorder.Now()});
    layouts_.OnPauseStart();
  }

  void OnFinish() {
    SetInPause(false);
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

  // Waits for the first collection: the heap does not exist at Start, and may never be collected.
  void FindDetails() {
    const auto wants = [&](const char* field) {
      return session().spec().Has(RecordId::kGcFinish, field);
    };
    const Collector collector = FindCollector(session().structs());
    if (wants("used_before") || wants("used_object_space") || wants("total_object_space")) {
      if (auto gauge = FindHeapGauge(session().structs(), collector); gauge.ok()) {
        gauge_ = *std::move(gauge);
      } else {
        session().Untraced("gc-heap-use", "GCFinish has 0 for every size: " +
                                              std::string(gauge.status().message()));
      }
    }
    if (wants("cause") || wants("kind")) {
      if (auto labels = PauseLabels::Find(session().structs(), collector); labels.ok()) {
        labels_ = *std::move(labels);
      } else {
        session().Untraced(
            "gc-cause", "GCFinish has no cause or kind: " + std::string(labels.status().message()));
      }
    }
    if (labels_ && !labels_->tells_kinds() && wants("kind")) {
      session().Untraced("gc-kind",
                         "GCFinish has no kind: this collector counts all its pauses as one kind");
    }
  }

  LayoutEvents& layouts_;
  bool records_ = false;  // the trace needs to know of pauses
  bool seen_start_ = false;
  HeapGauge gauge_;
  std::optional<PauseLabels> labels_;
  uint64_t used_before_ = 0;
  std::atomic<Address> count_ = nullptr;  // the JVM's own, if it may have some without events
  std::mutex mutex_;
  uint32_t counted_ = 0;
  bool in_pause_ = false;
};

}  // namespace

void AddGcEvents(Session& session, LayoutEvents& layouts) { session.Add<GcEvents>(layouts); }

}  // namespace startrail
