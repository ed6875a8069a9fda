// Records the monitor events that JVMTI reports: contention and waiting.
#include <set>

#include "agent/core/session.h"
#include "agent/events/event_sources.h"
#include "proto/records/catalogue.h"
#include "proto/records/ids.h"

namespace startrail {
namespace {

class MonitorEvents : public EventSource {
 public:
  using EventSource::EventSource;

  absl::Status Start() override {
    using enum RecordId;
    jvmtiCapabilities capabilities{};
    jvmtiEventCallbacks callbacks{};
    const auto listen = [&](RecordId event, auto& slot, auto callback) {
      if (!session().spec().Wants(event)) return;
      capabilities.can_generate_monitor_events = 1;
      capabilities.can_get_bytecodes = 1;
      slot = callback;
      if (session().spec().Has(event, "object")) with_object_ids_.insert(event);
    };
    listen(kMonitorContendedEnter, callbacks.MonitorContendedEnter,
           Callback<&MonitorEvents::OnContendedEnter>);
    listen(kMonitorContendedEntered, callbacks.MonitorContendedEntered,
           Callback<&MonitorEvents::OnContendedEntered>);
    listen(kMonitorWait, callbacks.MonitorWait, Callback<&MonitorEvents::OnWait>);
    listen(kMonitorWaited, callbacks.MonitorWaited, Callback<&MonitorEvents::OnWaited>);
    if (capabilities.can_generate_monitor_events == 0) return absl::OkStatus();
    return Listen(capabilities, callbacks);
  }

 private:
  void OnContendedEnter(Jni jni, jthread /*thread*/, jobject monitor) {
    RecordContention(jni, RecordId::kMonitorContendedEnter, monitor);
  }

  void OnContendedEntered(Jni jni, jthread /*thread*/, jobject monitor) {
    RecordContention(jni, RecordId::kMonitorContendedEntered, monitor);
  }

  void OnWait(Jni jni, jthread /*thread*/, jobject monitor, jlong timeout) {
    RecordWait(jni, RecordId::kMonitorWait, monitor, timeout);
  }

  void OnWaited(Jni jni, jthread /*thread*/, jobject monitor, jboolean timed_out) {
    RecordWait(jni, RecordId::kMonitorWaited, monitor, timed_out);
  }

  void RecordContention(Jni jni, RecordId event, jobject monitor) {
    const uint64_t time = session().recorder().Now();
    const Site site = session().sites().AtLock(jni, jvmti());
    session().Record({}, event,
                     {time, IdFor(event, monitor), session().classes().IdOfInstance(jni, monitor),
                      site.method, site.position.offset});
  }

  void RecordWait(Jni jni, RecordId event, jobject monitor, int64_t timeout) {
    session().Record({}, event,
                     {session().recorder().Now(), IdFor(event, monitor),
                      session().classes().IdOfInstance(jni, monitor), timeout});
  }

  ObjectId IdFor(RecordId event, jobject monitor) {
    return with_object_ids_.contains(event) ? session().object_ids().Of(monitor) : ObjectId::kNone;
  }

  std::set<RecordId> with_object_ids_;
};

}  // namespace

void AddMonitorEvents(Session& session) { session.Add<MonitorEvents>(); }

}  // namespace startrail
