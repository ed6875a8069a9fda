// The JVM's way into libstartrail.so.
#include <jvmti.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <utility>

#include "agent/core/jvm_handles.h"
#include "agent/core/session.h"
#include "agent/events/class_events.h"
#include "agent/events/free_events.h"
#include "agent/events/gc_events.h"
#include "agent/events/monitor_events.h"
#include "agent/events/thread_events.h"

namespace startrail {
namespace {

absl::Status Load(JavaVM* vm, const char* option_text) {
  absl::StatusOr<AgentOptions> options =
      ParseAgentOptions(option_text == nullptr ? "" : option_text);
  if (!options.ok()) return options.status();
  if (options->help) {
    std::fputs(AgentHelp().c_str(), stderr);
    std::_Exit(EXIT_SUCCESS);
  }
  const absl::StatusOr<Session*> opened = Session::Open(vm, *std::move(options));
  if (!opened.ok()) return opened.status();
  Session& session = **opened;
  if (!session.spec().warning.empty()) Tell(session.spec().warning);

  session.Add<ThreadEvents>();
  session.Add<ClassEvents>();
  session.Add<GcEvents>();
  session.Add<MonitorEvents>();
  session.Add<FreeEvents>();
  return session.Start();
}

}  // namespace
}  // namespace startrail

extern "C" JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options, void* /*reserved*/) {
  try {
    const absl::Status status = startrail::Load(vm, options);
    if (status.ok()) return JNI_OK;
    startrail::Tell(std::string(status.message()));
  } catch (const std::exception& error) {
    startrail::Tell(error.what());
  }
  // Returning an error would make the JVM add lines of its own, on the program's stdout.
  std::_Exit(EXIT_FAILURE);
}
