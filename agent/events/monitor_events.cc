#include "agent/events/monitor_events.h"

namespace startrail {

absl::Status MonitorEvents::Start() {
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

void MonitorEvents::OnContendedEnter(Jni jni, jthread /*thread*/, jobject monitor) {
  RecordContention(jni, RecordId::kMonitorContendedEnter, monitor);
}

void MonitorEvents::OnContendedEntered(Jni jni, jthread /*thread*/, jobject monitor) {
  RecordContention(jni, RecordId::kMonitorContendedEntered, monitor);
}

void MonitorEvents::OnWait(Jni jni, jthread /*thread*/, jobject monitor, jlong timeout) {
  RecordWait(jni, RecordId::kMonitorWait, monitor, timeout);
}

void MonitorEvents::OnWaited(Jni jni, jthread /*thread*/, jobject monitor, jboolean timed_out) {
  RecordWait(jni, RecordId::kMonitorWaited, monitor, timed_out);
}

ObjectId MonitorEvents::IdFor(RecordId event, jobject monitor) {
  return with_object_ids_.contains(event) ? session().object_ids().Of(monitor) : ObjectId::kNone;
}

void MonitorEvents::RecordContention(Jni jni, RecordId event, jobject monitor) {
  const uint64_t time = session().recorder().Now();
  const Site site = session().sites().AtLock(jni, jvmti());
  session().Record({}, event,
                   {time, IdFor(event, monitor), session().classes().IdOfInstance(jni, monitor),
                    site.method, site.position.offset});
}

void MonitorEvents::RecordWait(Jni jni, RecordId event, jobject monitor, int64_t timeout) {
  session().Record({}, event,
                   {session().recorder().Now(), IdFor(event, monitor),
                    session().classes().IdOfInstance(jni, monitor), timeout});
}

}  // namespace startrail
