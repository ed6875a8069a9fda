#include "agent/core/environments.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <thread>

namespace startrail {

absl::StatusOr<Jvmti> Environments::Create(jvmtiCapabilities capabilities, bool early, bool open) {
  capabilities.can_generate_early_vmstart = early ? 1 : 0;
  absl::StatusOr<Jvmti> jvmti = Jvmti::Create(vm_, capabilities);
  if (!jvmti.ok()) return jvmti;
  entries_.push_back({.owner = this, .jvmti = *jvmti, .early = early, .open = open});
  if (absl::Status status = jvmti->SetStorage(&entries_.back()); !status.ok()) return status;
  return jvmti;
}

absl::StatusOr<Jvmti> Environments::Share(const jvmtiCapabilities& capabilities, bool early,
                                          const jvmtiEventCallbacks& callbacks) {
  const auto wanted = std::bit_cast<Slots>(callbacks);
  Jvmti shared;
  for (const Entry& entry : entries_) {
    if (!shared && entry.open && entry.early == early) shared = entry.jvmti;
    for (size_t event = 0; event < kEvents; ++event) {
      if (wanted[event] != nullptr && entry.callbacks[event] != nullptr) shared = {};
    }
  }
  if (!shared) return Create(capabilities, early, /*open=*/true);
  const absl::Status status = shared.AddCapabilities(capabilities);
  if (!status.ok()) return status;
  return shared;
}

absl::Status Environments::Enable(Jvmti jvmti, const jvmtiEventCallbacks& callbacks,
                                  EventSource& source) {
  Entry& entry = *std::ranges::find(entries_, jvmti, &Entry::jvmti);
  const auto added = std::bit_cast<Slots>(callbacks);
  for (size_t event = 0; event < kEvents; ++event) {
    if (added[event] == nullptr) continue;
    entry.sources[event] = &source;
    entry.callbacks[event] = added[event];
  }
  const auto all = std::bit_cast<jvmtiEventCallbacks>(entry.callbacks);
  absl::Status status = jvmti.SetCallbacks(all);
  for (size_t event = 0; event < kEvents && status.ok(); ++event) {
    if (added[event] == nullptr) continue;
    status = jvmti.SetEnabled(static_cast<jvmtiEvent>(JVMTI_MIN_EVENT_TYPE_VAL + event), true);
  }
  return status;
}

void Environments::Dispose() {
  closed_ = true;
  // A thread may be suspended in a callback. The environments then stay, and report nothing.
  constexpr int kMostWaits = 5000;
  for (int waits = 0; running_callbacks_ != 0; ++waits) {
    if (waits == kMostWaits) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  // It fails only in a JVM that has ended.
  for (const Entry& entry : entries_) entry.jvmti.Dispose().IgnoreError();
}

Environments::RunningCallback::RunningCallback(Jvmti jvmti, const void* callback) {
  const auto* entry = static_cast<const Entry*>(jvmti.Storage());
  if (entry == nullptr) return;
  if (entry->owner->counts_callbacks_) {
    running_ = &entry->owner->running_callbacks_;
    ++*running_;
    if (entry->owner->closed_) return;
  }
  source_ =
      entry->sources[std::ranges::find(entry->callbacks, callback) - entry->callbacks.begin()];
}

}  // namespace startrail
