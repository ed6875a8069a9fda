// The session's JVMTI environments. HotSpot keeps a record for each pair of an environment and a
// thread, virtual threads too, so sources whose events differ share one.
#pragma once

#include <array>
#include <deque>

#include "absl/status/statusor.h"
#include "agent/jvm/jvmti.h"

namespace startrail {

class EventSource;

class Environments {
 public:
  explicit Environments(JavaVM* vm) : vm_(vm) {}

  // Unless it is `early`, an environment sees nothing until the module system is up. Sharers of
  // an `open` one leave its tags alone.
  absl::StatusOr<Jvmti> Create(jvmtiCapabilities capabilities, bool early, bool open);
  // One that has none of these events yet, and gets them after those that have.
  absl::StatusOr<Jvmti> Share(const jvmtiCapabilities& capabilities, bool early,
                              const jvmtiEventCallbacks& callbacks);
  // Enables every event that has a callback.
  absl::Status Enable(Jvmti jvmti, const jvmtiEventCallbacks& callbacks, EventSource& source);
  void Dispose();

  // Null if the environment is disposed of.
  static EventSource* SourceOf(Jvmti jvmti, const void* callback);

 private:
  // The structure is one pointer for each event, in the order of their numbers.
  static constexpr size_t kEvents = sizeof(jvmtiEventCallbacks) / sizeof(void*);
  using Slots = std::array<void*, kEvents>;

  struct Entry {
    Jvmti jvmti;
    bool early = false;
    bool open = false;
    Slots callbacks = {};
    std::array<EventSource*, kEvents> sources = {};
  };

  JavaVM* vm_;
  std::deque<Entry> entries_;  // in the order in which the JVM calls them
};

}  // namespace startrail
