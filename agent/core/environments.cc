#include "agent/core/environments.h"

#include <algorithm>
#include <bit>

#include "agent/core/jvm_handles.h"

namespace startrail {

absl::StatusOr<jvmtiEnv*> Environments::Create(jvmtiCapabilities capabilities, bool early,
                                               bool open) {
  capabilities.can_generate_early_vmstart = early ? 1 : 0;
  absl::StatusOr<jvmtiEnv*> jvmti = NewEnvironment(vm_, capabilities);
  if (!jvmti.ok()) return jvmti;
  entries_.push_back({.jvmti = *jvmti, .early = early, .open = open});
  (*jvmti)->SetEnvironmentLocalStorage(&entries_.back());
  return jvmti;
}

absl::StatusOr<jvmtiEnv*> Environments::Share(const jvmtiCapabilities& capabilities, bool early,
                                              const jvmtiEventCallbacks& callbacks) {
  const auto wanted = std::bit_cast<Slots>(callbacks);
  jvmtiEnv* shared = nullptr;
  for (const Entry& entry : entries_) {
    if (shared == nullptr && entry.open && entry.early == early) shared = entry.jvmti;
    for (size_t event = 0; event < kEvents; ++event) {
      if (wanted[event] != nullptr && entry.callbacks[event] != nullptr) shared = nullptr;
    }
  }
  if (shared == nullptr) return Create(capabilities, early, /*open=*/true);
  const absl::Status status = AddCapabilities(shared, capabilities);
  if (!status.ok()) return status;
  return shared;
}

absl::Status Environments::Enable(jvmtiEnv* jvmti, const jvmtiEventCallbacks& callbacks,
                                  EventSource& source) {
  Entry& entry = *std::ranges::find(entries_, jvmti, &Entry::jvmti);
  const auto added = std::bit_cast<Slots>(callbacks);
  for (size_t event = 0; event < kEvents; ++event) {
    if (added[event] == nullptr) continue;
    entry.sources[event] = &source;
    entry.callbacks[event] = added[event];
  }
  const auto all = std::bit_cast<jvmtiEventCallbacks>(entry.callbacks);
  jvmtiError error = jvmti->SetEventCallbacks(&all, sizeof(all));
  for (size_t event = 0; event < kEvents && error == JVMTI_ERROR_NONE; ++event) {
    if (added[event] == nullptr) continue;
    error = jvmti->SetEventNotificationMode(
        JVMTI_ENABLE, static_cast<jvmtiEvent>(JVMTI_MIN_EVENT_TYPE_VAL + event), nullptr);
  }
  return ToStatus(jvmti, error, "enable the JVMTI events that the spec needs");
}

void Environments::Dispose() {
  for (const Entry& entry : entries_) entry.jvmti->DisposeEnvironment();
}

EventSource* Environments::SourceOf(jvmtiEnv* jvmti, const void* callback) {
  void* storage = nullptr;
  if (jvmti->GetEnvironmentLocalStorage(&storage) != JVMTI_ERROR_NONE) return nullptr;
  const Entry& entry = *static_cast<const Entry*>(storage);
  return entry.sources[std::ranges::find(entry.callbacks, callback) - entry.callbacks.begin()];
}

}  // namespace startrail
