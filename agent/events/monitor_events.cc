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
    const auto listen = [&](RecordId event, auto& slot, auto callback) {
      if (!session().spec().Wants(event)) return;
      capabilities().can_generate_monitor_events = 1;
      capabilities().can_get_bytecodes = 1;
      slot = callback;
      if (session().spec().Has(event, "object")) with_object_ids_.insert(event);
    };
    listen(kMonitorContendedEnter, callbacks().MonitorContendedEnter,
           Callback<&MonitorEvents::OnContention<kMonitorContendedEnter>>);
    listen(kMonitorContendedEntered, callbacks().MonitorContendedEntered,
           Callback<&MonitorEvents::OnContention<kMonitorContendedEntered>>);
    listen(kMonitorWait, callbacks().MonitorWait,
           Callback<&MonitorEvents::OnWait<kMonitorWait, jlong>>);
    listen(kMonitorWaited, callbacks().MonitorWaited,
           Callback<&MonitorEvents::OnWait<kMonitorWaited, jboolean>>);
    if (capabilities().can_generate_monitor_events == 0) return absl::OkStatus();
    return Listen();
  }

 private:
  template <RecordId kEvent>
  void OnContention(Jni jni, jthread thread, jobject monitor) {
    const uint64_t time = session().recorder().Now();
    // A thread takes its own monitor after its ThreadEnd, when no later event would free its state.
    const bool may_have_ended =
        !session().threads().CurrentHasState() && jni.IsSame(monitor, thread);
    const Site site = session().sites().AtLock(jni, jvmti());
    session().Record({}, kEvent,
                     {time, IdFor(kEvent, monitor), session().classes().IdOfInstance(jni, monitor),
                      site.method, site.position.offset});
    if (may_have_ended) session().threads().Close(jni);
  }

  // `timeout` is the time allowed as the wait starts, and whether that ran out as it ends.
  template <RecordId kEvent, typename Timeout>
  void OnWait(Jni jni, jthread /*thread*/, jobject monitor, Timeout timeout) {
    session().Record({}, kEvent,
                     {session().recorder().Now(), IdFor(kEvent, monitor),
                      session().classes().IdOfInstance(jni, monitor), int64_t{timeout}});
  }

  ObjectId IdFor(RecordId event, jobject monitor) {
    return with_object_ids_.contains(event) ? session().object_ids().Of(monitor) : ObjectId::kNone;
  }

  std::set<RecordId> with_object_ids_;
};

}  // namespace

void AddMonitorEvents(Session& session) { session.Add<MonitorEvents>(); }

}  // namespace startrail
