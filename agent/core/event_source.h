// One family of events.
//
//   absl::Status GcEvents::Start() {
//     jvmtiEventCallbacks callbacks{};
//     callbacks.GarbageCollectionStart = Callback<&GcEvents::OnStart>;
//     return Listen({.can_generate_garbage_collection_events = 1}, callbacks);
//   }
#pragma once

#include <jvmti.h>

#include <exception>

#include "absl/status/status.h"
#include "agent/core/environments.h"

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
  virtual void OnVmStart(JNIEnv* /*jni*/) {}
  // All of JVMTI works, and the program is about to start.
  virtual void OnVmInit(JNIEnv* /*jni*/) {}
  // Every source has had OnVmInit.
  virtual void OnReady() {}
  // The last chance to record.
  virtual void OnVmDeath(JNIEnv* /*jni*/) {}
  // The same, for a session that ends before the JVM does.
  virtual void OnDetach(JNIEnv* jni) { OnVmDeath(jni); }

  Session& session() const { return session_; }
  // Null until Listen.
  jvmtiEnv* jvmti() const { return jvmti_; }
  // Notes in the trace that an event was lost to an exception, which must not reach the JVM.
  void Contain(const std::exception& error) noexcept;

 protected:
  // Enables every event that has a callback. Without callbacks, the environment is this source's
  // alone. The second form adds to a given environment.
  absl::Status Listen(jvmtiCapabilities capabilities, const jvmtiEventCallbacks& callbacks);
  absl::Status Listen(jvmtiEnv* jvmti, const jvmtiEventCallbacks& callbacks);

 private:
  Session& session_;
  jvmtiEnv* jvmti_ = nullptr;
};

template <auto kMethod>
struct Trampoline;

template <typename Source, typename... Arguments, void (Source::*kMethod)(Arguments...)>
struct Trampoline<kMethod> {
  static void JNICALL Call(jvmtiEnv* jvmti, Arguments... arguments) {
    auto* source =
        static_cast<Source*>(Environments::SourceOf(jvmti, reinterpret_cast<void*>(&Call)));
    if (source == nullptr) return;
    try {
      (source->*kMethod)(arguments...);
    } catch (const std::exception& error) {
      source->Contain(error);
    }
  }
};

// A JVMTI callback that calls a member of the source, with the arguments after the environment.
template <auto kMethod>
inline constexpr auto Callback = &Trampoline<kMethod>::Call;  // NOLINT(*-identifier-naming)

}  // namespace startrail
