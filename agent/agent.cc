// The JVM's way into libstartrail.so.
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <memory>
#include <set>
#include <string>
#include <utility>

#include "agent/attach/attachment.h"
#include "agent/control/window_control.h"
#include "agent/core/engine_needs.h"
#include "agent/core/session.h"
#include "agent/events/event_sources.h"
#include "agent/heap/heap_dumps.h"
#include "agent/limits/raised_limits.h"
#include "agent/loading/class_hook.h"
#include "agent/loading/hook_order.h"
#include "agent/options/build_tools.h"
#include "agent/runtime/probe_engine.h"
#include "agent/runtime/probes_among_agents.h"
#include "agent/sinks/message.h"
#include "agent/step/step_engine.h"

namespace startrail {
namespace {

// Puts together the sources that watch the program's code, for the engine that the options name.
void AddEngine(Session& session) {
  // It starts last, once the others have said what to wrap.
  auto wrappers = std::make_unique<NativeWrappers>(session);
  if (!NeedsEngine(session.spec())) {
    session.Add<ClassHook>(*wrappers, nullptr);
  } else if (session.options().engine == Engine::kStep) {
    session.Add<HookOrder>(session.Add<ClassHook>(*wrappers, &AddStepEngine(session)));
  } else {
    auto& engine = session.Add<ProbeEngine>();
    AddProbeRuntime(session, engine, *wrappers);
    session.Add<ProbesAmongAgents>(session.Add<ClassHook>(*wrappers, &engine), engine);
  }
  if (NeedsEngine(session.spec())) AddLargerStacks(session, *wrappers);
  if (NeedsClassFiles(session.spec()))
    RaiseMemoryLimits(session,
                      NeedsEngine(session.spec()) && session.options().engine != Engine::kStep);
  AddSampledAllocations(session);
  session.Add(std::move(wrappers));
}

std::string JavaCommand(JavaVM* vm) {
  const absl::StatusOr<Jvmti> jvmti = Jvmti::Create(vm, jvmtiCapabilities());
  if (!jvmti.ok()) return "";
  std::string command = OrEmpty(jvmti->SystemProperty("sun.java.command"));
  jvmti->Dispose().IgnoreError();
  return command;
}

absl::Status Load(JavaVM* vm, const std::string& option_text) {
  // JMH passes its own JVM's options to each fork, which also finds them in JAVA_TOOL_OPTIONS.
  static auto* const loaded = new std::set<std::string>;
  if (!loaded->insert(option_text).second) return absl::OkStatus();
  absl::StatusOr<AgentOptions> options = ParseAgentOptions(option_text);
  if (!options.ok()) return options.status();
  if (options->help) {
    std::fputs(AgentHelp().c_str(), stderr);
    std::_Exit(EXIT_SUCCESS);
  }
  if (!options->gate.empty() && !FitToBuild(JavaCommand(vm), *options)) return absl::OkStatus();
  const absl::StatusOr<Session*> opened = Session::Open(vm, *std::move(options));
  if (!opened.ok()) return opened.status();
  Session& session = **opened;
  if (!session.spec().warning.empty()) PrintMessage(session.spec().warning);

  AddEngine(session);
  AddJvmtiEvents(session);
  AddWindowControl(session, AddHeapDumps(session));
  AddAbruptExits(session);
  return session.Start();
}

}  // namespace
}  // namespace startrail

extern "C" JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options, void* /*reserved*/) {
  try {
    const absl::Status status = startrail::Load(vm, options == nullptr ? "" : options);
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
