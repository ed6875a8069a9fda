// Records the death of objects whose allocation was seen.
#include "agent/core/session.h"
#include "agent/events/event_sources.h"

namespace startrail {
namespace {

class FreeEvents : public EventSource {
 public:
  using EventSource::EventSource;

  absl::Status Start() override {
    if (!session().spec().Wants(RecordId::kObjectFree)) return absl::OkStatus();
    capabilities().can_generate_garbage_collection_events = 1;
    callbacks().GarbageCollectionStart = Callback<&FreeEvents::OnGcStart>;
    callbacks().GarbageCollectionFinish = Callback<&FreeEvents::OnGcFinish>;
    return Listen();
  }

  void OnVmDeath(Jni jni) override {
    session().watched_objects().StopReuse();
    session().watched_objects().Sweep(jni);
  }

  void OnDetach(Jni jni) override { session().watched_objects().Release(jni); }

 private:
  void OnGcStart() { session().watched_objects().OnPauseStart(); }
  void OnGcFinish() { session().watched_objects().OnPauseEnd(); }
};

}  // namespace

void AddFreeEvents(Session& session) { session.Add<FreeEvents>(); }

}  // namespace startrail
