#include "agent/engines.h"

#include <memory>

#include "agent/core/engine_needs.h"
#include "agent/events/event_sources.h"
#include "agent/limits/raised_limits.h"
#include "agent/loading/class_hook.h"
#include "agent/loading/hook_order.h"
#include "agent/runtime/probe_engine.h"
#include "agent/runtime/probe_runtime.h"
#include "agent/runtime/probes_among_agents.h"
#include "agent/step/step_engine.h"

namespace startrail {

void AddEngine(Session& session) {
  // It starts last, once the others have said what to wrap.
  auto wrappers = std::make_unique<NativeWrappers>(session);
  if (!NeedsEngine(session.spec())) {
    session.Add<ClassHook>(*wrappers, nullptr);
  } else if (session.options().engine == Engine::kStep) {
    session.Add<HookOrder>(session.Add<ClassHook>(*wrappers, &AddStepEngine(session)));
  } else {
    auto& engine = session.Add<ProbeEngine>();
    auto& runtime = session.Add<ProbeRuntime>(engine, *wrappers, session.Add<Contention>());
    session.Add<ProbesAmongAgents>(session.Add<ClassHook>(*wrappers, &engine), engine, runtime);
  }
  if (NeedsEngine(session.spec())) AddLargerStacks(session, *wrappers);
  if (NeedsClassFiles(session.spec()))
    RaiseMemoryLimits(session,
                      NeedsEngine(session.spec()) && session.options().engine != Engine::kStep);
  AddSampledAllocations(session);
  session.Add(std::move(wrappers));
}

}  // namespace startrail
