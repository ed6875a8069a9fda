// Keeps the class-file hook behind those of all other agents, whenever they come.
#pragma once

#include "agent/core/session.h"
#include "agent/jvm/other_agents.h"
#include "agent/loading/class_hook.h"

namespace startrail {

// A process has one. Add it after the hook.
class HookOrder : public EventSource, public AgentObserver {
 public:
  HookOrder(Session& session, ClassHook& hook) : EventSource(session), hook_(hook) {}
  absl::Status Start() override { return InterceptOtherAgents(session().vm(), *this); }

  void OnNewTransformer() override {
    Contained([&] { hook_.MoveLast(); });
  }

 private:
  ClassHook& hook_;
};

}  // namespace startrail
