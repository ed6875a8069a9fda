// The session's JVMTI environments. HotSpot keeps a record for each pair of an environment and a
// thread, virtual threads too, so sources whose events differ share one.
#pragma once

#include <array>
#include <atomic>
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
  // Comes before the first Enable, if Dispose may come after it.
  void CountCallbacks() { counts_callbacks_ = true; }
  // Ends the events, and waits for the callbacks that are under way.
  void Dispose();

  // Lasts as long as a callback runs. HotSpot frees an environment's tags as soon as that is
  // disposed of, even under a thread that is reading them.
  class RunningCallback {
   public:
    RunningCallback(Jvmti jvmti, const void* callback);
    RunningCallback(const RunningCallback&) = delete;
    RunningCallback& operator=(const RunningCallback&) = delete;
    ~RunningCallback() {
      if (running_ != nullptr) --*running_;
    }

    // Null once Dispose has begun.
    EventSource* source() const { return source_; }

   private:
    EventSource* source_ = nullptr;
    std::atomic<int>* running_ = nullptr;
  };

 private:
  // The structure is one pointer for each event, in the order of their numbers.
  static constexpr size_t kEvents = sizeof(jvmtiEventCallbacks) / sizeof(void*);
  using Slots = std::array<void*, kEvents>;

  struct Entry {
    Environments* owner = nullptr;
    Jvmti jvmti;
    bool early = false;
    bool open = false;
    Slots callbacks = {};
    std::array<EventSource*, kEvents> sources = {};
  };

  JavaVM* vm_;
  std::deque<Entry> entries_;  // in the order in which the JVM calls them
  bool counts_callbacks_ = false;
  std::atomic<int> running_callbacks_ = 0;
  std::atomic<bool> closed_ = false;
};

}  // namespace startrail
