// Records the start and end of platform threads.
#include <mutex>
#include <set>
#include <string>

#include "agent/core/agent_thread.h"
#include "agent/core/session.h"
#include "agent/core/threads.h"
#include "agent/events/event_sources.h"
#include "agent/jvm/jvmti.h"
#include "classfile/names.h"

namespace startrail {
namespace {

// Gives the group's name, and replaces it with its parent.
std::string StepUp(Jvmti jvmti, jthreadGroup& group) {
  const GroupInfo info = OrEmpty(jvmti.DescribeGroup(group));
  group = info.parent;
  return ToUtf8(info.name);
}

class ThreadEvents : public EventSource {
 public:
  using EventSource::EventSource;

  absl::Status Start() override {
    with_object_ids_ = session().spec().Has(RecordId::kThreadStart, "thread_id");
    // Needed under any spec, to name threads and to free their logs.
    callbacks().ThreadStart = Callback<&ThreadEvents::OnStart>;
    callbacks().ThreadEnd = Callback<&ThreadEvents::OnEnd>;
    return Listen();
  }

  void OnVmInit(Jni jni) override {
    const LocalFrame frame(jni, 4096);
    ThreadState& own = session().threads().Current();
    session().threads().KeepId(own);
    for (jthread thread : OrEmpty(jvmti().AllThreads())) {
      const ThreadId id = session().threads().IdOf(thread);
      if (const std::lock_guard lock(mutex_); !early_.insert(id).second) continue;
      Announce(jni, thread, id == own.id ? &own : nullptr);
    }
    const std::lock_guard lock(mutex_);
    early_.insert(ThreadId::kNone);
  }

 private:
  void OnStart(Jni jni, jthread thread) {
    Threads& threads = session().threads();
    const bool live = session().live();
    // A native thread that attaches again may have kept a state from after its last ThreadEnd.
    if (live) {
      if (const ThreadId id = threads.Current().id; id != threads.IdOf(thread)) threads.End(jni);
    }
    if (session().on_thread_start) session().on_thread_start(jni, thread);
    if (!live) return;
    ThreadState& own = threads.Current();
    {
      const std::lock_guard lock(mutex_);
      const bool sweep_done = early_.contains(ThreadId::kNone);
      if (sweep_done ? early_.contains(own.id) : !early_.insert(own.id).second) return;
    }
    Announce(jni, thread, &own);
    if (session().on_thread_announced) session().on_thread_announced(jni, thread);
  }

  void OnEnd(Jni jni, jthread thread) {
    if (session().on_thread_end) session().on_thread_end(jni);
    // Only a probe sees a thread being renamed, and the spec may need none.
    session().threads().RecordName(jni, thread);
    session().Record({}, RecordId::kThreadEnd, {session().recorder().Now()});
    session().threads().End(jni);
  }

  // `own` is the state of the thread, if that is the current one.
  void Announce(Jni jni, jthread thread, ThreadState* own) {
    const LocalFrame frame(jni);
    std::optional<GroupInfo> info = jvmti().DescribeThread(thread);
    if (!info) return;
    const std::string name = ToUtf8(info->name);
    const ThreadId id = session().threads().IdOf(thread);
    Recorder& recorder = session().recorder();
    recorder.Emit(RecordId::kThread, {id, name, false});

    const bool covered = session().spec().scope.CoversThread(name) && !IsAgentThreadName(name);
    if (own != nullptr && own->covered != covered) {
      own->covered = covered;
      if (own->window.bound()) own->OpenWindow(jni);
    }
    if (!covered) return;
    const std::string group = StepUp(jvmti(), info->parent);
    const std::string parent = StepUp(jvmti(), info->parent);
    const ObjectId object =
        with_object_ids_ ? session().object_ids().OfThread(thread) : ObjectId::kNone;
    const std::initializer_list<Value> values = {recorder.Now(), name, group, parent, object, id};
    if (own != nullptr) {
      own->log->Emit(RecordId::kThreadStart, values);
    } else {
      recorder.Emit(RecordId::kThreadStart, values);
    }
  }

  std::mutex mutex_;
  // The threads that were announced at VMInit, and may yet get their own event.
  std::set<ThreadId> early_;
  bool with_object_ids_ = false;
};

}  // namespace

void AddThreadEvents(Session& session) { session.Add<ThreadEvents>(); }

}  // namespace startrail
