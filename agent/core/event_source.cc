#include "agent/core/event_source.h"

#include <array>
#include <bit>

#include "agent/core/jvm_handles.h"
#include "agent/core/session.h"

namespace startrail {

absl::Status EventSource::Listen(jvmtiCapabilities capabilities,
                                 const jvmtiEventCallbacks& callbacks) {
  const bool per_thread = callbacks.ClassLoad != nullptr || callbacks.ClassPrepare != nullptr ||
                          callbacks.ThreadEnd != nullptr;
  const absl::StatusOr<jvmtiEnv*> jvmti =
      session_.NewEnvironment(capabilities, !per_thread || session_.sees_early_classes());
  return jvmti.ok() ? Listen(*jvmti, callbacks) : jvmti.status();
}

absl::Status EventSource::Listen(jvmtiEnv* jvmti, const jvmtiEventCallbacks& callbacks) {
  jvmti_ = jvmti;
  jvmti->SetEnvironmentLocalStorage(this);
  jvmtiError error = jvmti->SetEventCallbacks(&callbacks, sizeof(callbacks));
  // The structure is one pointer for each event, in the order of their numbers.
  const auto slots = std::bit_cast<std::array<void*, sizeof(callbacks) / sizeof(void*)>>(callbacks);
  for (size_t i = 0; i < slots.size() && error == JVMTI_ERROR_NONE; ++i) {
    if (slots[i] == nullptr) continue;
    const auto event = static_cast<jvmtiEvent>(JVMTI_MIN_EVENT_TYPE_VAL + i);
    error = jvmti->SetEventNotificationMode(JVMTI_ENABLE, event, nullptr);
  }
  return ToStatus(jvmti, error, "enable the JVMTI events that the spec needs");
}

void EventSource::Contain(const std::exception& error) noexcept {
  try {
    session_.recorder().Emit(RecordId::kLost, {"agent-error", error.what(), 1});
  } catch (const std::exception&) {
    std::fputs("startrail: out of memory; the trace lacks events\n", stderr);
  }
}

}  // namespace startrail
