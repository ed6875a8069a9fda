// One family of events.
//
//   absl::Status Start() override {
//     capabilities().can_generate_garbage_collection_events = 1;
//     callbacks().GarbageCollectionStart = Callback<&GcEvents::OnStart>;
//     return Listen();
//   }
#pragma once

#include <exception>
#include <type_traits>

#include "absl/status/status.h"
#include "agent/core/environments.h"
#include "agent/jvm/jvmti.h"

namespace startrail {

class Session;

class EventSource {
 public:
  explicit EventSource(Session& session) : session_(session) {}
  EventSource(const EventSource&) = delete;
  EventSource& operator=(const EventSource&) = delete;
  virtual ~EventSource() = default;

  // Asks for what the spec needs, and for nothing if it needs nothing from this source.
  virtual absl::Status Start() = 0;
  // JNI works, and no bytecode has run.
  virtual void OnVmStart(Jni /*jni*/) {}
  // All of JVMTI works, and the program is about to start.
  virtual void OnVmInit(Jni /*jni*/) {}
  // Every source has had OnVmInit.
  virtual void OnReady() {}
  // The last chance to record. `jni` is empty if the heap was too full for the thread to attach.
  virtual void OnVmDeath(Jni /*jni*/) {}
  // The same, for a session that ends before the JVM does.
  virtual void OnDetach(Jni jni) { OnVmDeath(jni); }

  Session& session() const { return session_; }
  // Null until Listen.
  Jvmti jvmti() const { return jvmti_; }
  // Notes in the trace that an event was lost to an exception, which must not reach the JVM.
  void Contain(const std::exception& error) noexcept;
  // For code that the JVM calls other than through Callback.
  template <typename Action>
  void Contained(Action action) noexcept {
    try {
      action();
    } catch (const std::exception& error) {
      Contain(error);
    }
  }

 protected:
  // What Listen is to ask for. Both start empty.
  jvmtiCapabilities& capabilities() { return capabilities_; }
  jvmtiEventCallbacks& callbacks() { return callbacks_; }
  // Enables every event that has a callback. Without callbacks, the environment is this source's
  // alone. The second form adds to a given environment.
  absl::Status Listen();
  absl::Status Listen(Jvmti jvmti, const jvmtiEventCallbacks& callbacks);

 private:
  Session& session_;
  Jvmti jvmti_;
  // Braces would not zero its unnamed bits, and the JVM would take those for capabilities.
  jvmtiCapabilities capabilities_ = jvmtiCapabilities();
  jvmtiEventCallbacks callbacks_{};
};

// What the JVM passes for a callback's parameter.
template <typename Parameter>
using Passed = std::conditional_t<std::is_same_v<Parameter, Jni>, Jni::Pointer, Parameter>;

template <auto kMethod>
struct Trampoline;

template <typename Source, typename... Arguments, void (Source::*kMethod)(Arguments...)>
struct Trampoline<kMethod> {
  static void JNICALL Call(Jvmti::Pointer jvmti, Passed<Arguments>... arguments) {
    const Environments::RunningCallback running(jvmti, reinterpret_cast<void*>(&Call));
    auto* source = static_cast<Source*>(running.source());
    if (source == nullptr) return;
    source->Contained([&] { (source->*kMethod)(arguments...); });
  }
};

// A JVMTI callback that calls a member of the source, with the arguments after the environment.
template <auto kMethod>
inline constexpr auto Callback = &Trampoline<kMethod>::Call;  // NOLINT(*-identifier-naming)

}  // namespace startrail
