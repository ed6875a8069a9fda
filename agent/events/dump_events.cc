// Records each SIGQUIT, and with it a dump of the threads and their locks.
#include <mutex>
#include <string>
#include <vector>

#include "agent/core/session.h"
#include "agent/events/event_sources.h"
#include "agent/events/lock_table.h"
#include "agent/events/thread_stacks.h"
#include "agent/jvm/jvmti.h"

namespace startrail {
namespace {

constexpr int kFirstVersionThatHidesWaits = 23;

class DumpEvents : public EventSource {
 public:
  using EventSource::EventSource;

  absl::Status Start() override {
    using enum RecordId;
    const Spec& spec = session().spec();
    if (!spec.Wants(kDataDumpRequest) && !spec.Wants(kMonitorDump)) return absl::OkStatus();
    capabilities().can_get_line_numbers = 1;
    capabilities().can_get_source_file_name = 1;
    callbacks().DataDumpRequest = Callback<&DumpEvents::OnRequest>;
    with_locks_ = spec.Has(kMonitorDump, "data") || spec.Has(kMonitorDump, "data_len");
    // Asked for only here, as on JDK 11 they turn escape analysis off.
    if (with_locks_ && !session().late()) {
      capabilities().can_get_owned_monitor_info = 1;
      capabilities().can_get_current_contended_monitor = 1;
      if (session().java_version() >= kFirstVersionThatHidesWaits) {
        capabilities().can_generate_monitor_events = 1;
        callbacks().MonitorWait = Callback<&DumpEvents::OnWait>;
        callbacks().MonitorWaited = Callback<&DumpEvents::OnWaited>;
      }
    }
    if (with_locks_ && session().late()) {
      session().Untraced(
          "monitor-owners",
          "MonitorDump.data lacks monitors: the JVM shows them only to an agent that "
          "was there from the start");
    }
    return Listen();
  }

 private:
  void OnRequest() {
    Recorder& recorder = session().recorder();
    // What the threads did to get where they are comes before the dump.
    recorder.CollectLogs();
    recorder.Emit(RecordId::kDataDumpRequest, {recorder.Now()});
    if (session().spec().Wants(RecordId::kMonitorDump)) Dump(CurrentJni(session().vm()));
  }

  void OnWait(Jni /*jni*/, jthread /*thread*/, jobject monitor, jlong /*timeout*/) {
    const ThreadId thread = session().threads().Current().id;
    const ObjectId id = session().object_ids().Of(monitor);
    const std::lock_guard lock(mutex_);
    waits_[thread] = id;
  }

  void OnWaited(Jni /*jni*/, jthread /*thread*/, jobject /*monitor*/, jboolean /*timed_out*/) {
    const ThreadId thread = session().threads().Current().id;
    const std::lock_guard lock(mutex_);
    waits_.erase(thread);
  }

  void Dump(Jni jni) {
    const LocalFrame frame(jni);
    const uint64_t time = session().recorder().Now();
    const std::vector<ThreadStack> stacks = TakeThreadStacks(session(), jvmti(), jni);
    std::unique_lock lock(mutex_);
    const NotedWaits waits = waits_;
    lock.unlock();
    // The threads are running again, so their locks are read before anything else.
    const std::string locks =
        with_locks_ ? DescribeLocks(session(), jvmti(), jni, stacks, waits) : "";
    uint64_t count = 0;
    std::string traces;
    for (const ThreadStack& stack : stacks) {
      if (!stack.covered) continue;
      ++count;
      traces += DescribeStack(session(), jvmti(), jni, stack);
    }
    session().recorder().Emit(RecordId::kMonitorDump, {time, locks.size(), locks, count, traces});
  }

  bool with_locks_ = false;
  std::mutex mutex_;
  NotedWaits waits_;
};

}  // namespace

void AddDumpEvents(Session& session) { session.Add<DumpEvents>(); }

}  // namespace startrail
