#include "agent/engines.h"

#include <memory>

#include "agent/core/engine_needs.h"
#include "agent/events/sampled_allocations.h"
#include "agent/loading/class_hook.h"
#include "agent/probes/runtime/probe_engine.h"
#include "agent/probes/runtime/probe_runtime.h"
#include "agent/step/step_engine.h"

namespace startrail {

void AddEngine(Session& session) {
  // It starts last, once the others have said what to wrap.
  auto wrappers = std::make_unique<NativeWrappers>(session);
  ClassHandler* handler = nullptr;
  if (NeedsEngine(session.spec()) && session.options().engine == Engine::kStep) {
    handler = &session.Add<StepEngine>().tables();
  } else if (NeedsEngine(session.spec())) {
    auto& engine = session.Add<ProbeEngine>();

    session.Add<ProbeRuntime>(engine, *wrappers, session.Add<Contention>());
    handler = &engine;
  }
  session.Add<ClassHook>(*wrappers, handler);
  session.Add<SampledAllocations>();
  session.Add(std::move(wrappers));
}

}  // namespace startrail
