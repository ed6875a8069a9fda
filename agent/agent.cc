// The JVM's way into libstartrail.so.
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <utility>

#include "agent/attach/attachment.h"
#include "agent/core/session.h"
#include "agent/engines.h"
#include "agent/events/event_sources.h"
#include "agent/heap/heap_dumps.h"
#include "agent/jvm/jvmti.h"
#include "agent/sinks/message.h"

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
  if (!session.spec().warning.empty()) PrintMessage(session.spec().warning);

  AddEngine(session);
  AddJvmtiEvents(session);
  AddHeapDumps(session);
  AddAbruptExits(session);
  return session.Start();
}

}  // namespace
}  // namespace startrail

extern "C" JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options, void* /*reserved*/) {
  try {
    const absl::Status status = startrail::Load(vm, options);
    if (status.ok()) return JNI_OK;
    startrail::PrintMessage(std::string(status.message()));
  } catch (const std::exception& error) {
    startrail::PrintMessage(error.what());
  }
  // Returning an error would make the JVM add lines of its own, on the program's stdout.
  std::_Exit(EXIT_FAILURE);
}

// `startrail attach` passes the path of its socket, and learns the outcome through that.
extern "C" JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM* vm, char* socket, void* /*reserved*/) {
  try {
    if (startrail::ServeAttachCommand(vm, socket == nullptr ? "" : socket).ok()) return JNI_OK;
    startrail::PrintMessage("to load the agent into a running JVM, use `startrail attach PID`");
  } catch (const std::exception& error) {
    startrail::PrintMessage(error.what());
  }
  return JNI_ERR;
}
