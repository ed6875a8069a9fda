// Ends the trace whole where the process exits without VMDeath: on a full heap, under
// -XX:+ExitOnOutOfMemoryError, and when native code calls exit.
#include <unistd.h>

#include <cstdlib>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "agent/core/session.h"
#include "agent/events/event_sources.h"
#include "agent/hotspot/vm/vm_flags.h"
#include "agent/jvm/invocation.h"

namespace startrail {
namespace {

constexpr std::string_view kExitFlag = "ExitOnOutOfMemoryError";
constexpr int kOutOfMemoryExitCode = 3;

// A process can have several sessions, and exits only once.
struct OpenSessions {
  std::mutex mutex;
  std::vector<Session*> all;
  bool exits_for_jvm = false;  // the user's flag has been cleared
  const pid_t process = getpid();
};

OpenSessions& Open() {
  static auto* const sessions = new OpenSessions;
  return *sessions;
}

template <typename Action>
void ForEachSession(Action action) {
  // A forked child has no writer thread.
  if (getpid() != Open().process) return;
  std::unique_lock lock(Open().mutex);
  const std::vector<Session*> sessions = Open().all;
  lock.unlock();
  for (Session* session : sessions) session->Contained([&] { action(*session); });
}

// As HotSpot's report_java_out_of_memory does.
[[noreturn]] void Terminate(const VmFlags& flags, const std::string& cause) {
  if (flags.GetBool("DisplayVMOutput").value_or(true)) {
    const std::string line = "Terminating due to java.lang.OutOfMemoryError: " + cause + "\n";
    const int stream =
        flags.GetBool("DisplayVMOutputToStderr") == true ? STDERR_FILENO : STDOUT_FILENO;
    [[maybe_unused]] const ssize_t written = write(stream, line.data(), line.size());
  }
  _exit(kOutOfMemoryExitCode);
}

class AbruptExits : public EventSource {
 public:
  using EventSource::EventSource;

  absl::Status Start() override {
    static std::once_flag once;
    std::call_once(once, [&] {
      AfterFailedDestroy(session().vm(),
                         [] { ForEachSession([](Session& open) { open.End(Jni()); }); });
      std::atexit([] { ForEachSession([](Session& open) { open.FinishTrace(); }); });
    });
    std::unique_lock lock(Open().mutex);
    Open().all.push_back(&session());
    if (!Open().exits_for_jvm && VmFlags(session().structs()).GetBool(kExitFlag) != true)
      return absl::OkStatus();
    lock.unlock();
    capabilities().can_generate_resource_exhaustion_heap_events = 1;
    callbacks().ResourceExhausted = Callback<&AbruptExits::OnExhausted>;
    return Listen();
  }

  // The JVM would exit just before it sends the event, so the agent exits in its place.
  void OnVmInit(Jni jni) override {
    if (!jvmti() || !session().QuietExhaustionLog(jni)) return;
    session().recorder().Emit(RecordId::kFlagChanged,
                              {kExitFlag, "false; the agent exits instead"});
    const std::lock_guard lock(Open().mutex);
    Open().exits_for_jvm = true;
    VmFlags(session().structs()).OverrideBool(kExitFlag, false);
  }

  void OnDetach(Jni /*jni*/) override {
    const std::lock_guard lock(Open().mutex);
    std::erase(Open().all, &session());
    if (Open().all.empty() && std::exchange(Open().exits_for_jvm, false)) {
      VmFlags(session().structs()).OverrideBool(kExitFlag, true);
    }
  }

 private:
  void OnExhausted(Jni jni, jint flags, const void* /*reserved*/, const char* description) {
    // The flag is not about threads that cannot start, nor about what the agent itself asks for.
    if ((flags & JVMTI_RESOURCE_EXHAUSTED_OOM_ERROR) == 0 ||
        (flags & JVMTI_RESOURCE_EXHAUSTED_THREADS) != 0 || session().threads().Current().muted > 0)
      return;
    if (const std::lock_guard lock(Open().mutex); !Open().exits_for_jvm) return;
    // Other threads that run out wait here for the end.
    static auto* const exiting = new std::mutex;
    exiting->lock();
    ForEachSession([&](Session& open) { open.End(jni); });
    Terminate(VmFlags(session().structs()), description == nullptr ? "" : description);
  }
};

}  // namespace

void AddAbruptExits(Session& session) { session.Add<AbruptExits>(); }

}  // namespace startrail
