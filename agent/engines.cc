#include "agent/engines.h"

#include <memory>

#include "agent/core/engine_needs.h"
#include "agent/events/sampled_allocations.h"
#include "agent/limits/larger_stacks.h"
#include "agent/limits/memory_limits.h"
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
    session.Add<HookOrder>(session.Add<ClassHook>(*wrappers, &session.Add<StepEngine>().tables()));
  } else {
    auto& engine = session.Add<ProbeEngine>();
    auto& runtime = session.Add<ProbeRuntime>(engine, *wrappers, session.Add<Contention>());
    session.Add<ProbesAmongAgents>(session.Add<ClassHook>(*wrappers, &engine), engine, runtime);
  }
  if (NeedsEngine(session.spec())) session.Add<LargerStacks>(*wrappers);
  if (NeedsClassFiles(session.spec()))
    RaiseMemoryLimits(session,
                      NeedsEngine(session.spec()) && session.options().engine != Engine::kStep);
  session.Add<SampledAllocations>();
  session.Add(std::move(wrappers));
}

}  // namespace startrail
