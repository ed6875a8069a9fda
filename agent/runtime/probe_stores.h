// Takes the words that probes cannot store themselves, and decides whether they check for that.
//
// An unchecked probe stores into a ring, and faults at its end. A checked probe compares its cursor
// with a limit, and calls native code. It is slower, and works with any buffer and on any JVM.
// Where order does not matter, most probes store no word, and raise a counter instead.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string_view>

#include "agent/core/session.h"
#include "agent/instrument/selection.h"

namespace startrail {

class ProbeStores {
 public:
  explicit ProbeStores(Session& session) : session_(session) {}

  // Call it while the agent loads.
  void Choose(const ProbeSelection& selection);
  // Until then every word comes to Append. The JVM must have started.
  void GoLive(Jni jni, bool paused);
  // Paused probes do nothing, and compile to nothing. Those that resume are checked. False if
  // compiled code may still have the old kind.
  bool SetPaused(Jni jni, bool paused);

  // A native method of the probes. `holder` is the Thread object with the window, or null while the
  // JVM starts. A word that is 0 is none.
  void Append(Jni jni, ThreadState& thread, jobject holder, jint word, jint first, jint second);
  // Comes before a virtual thread runs. Counters belong to a carrier, and cannot tell its threads
  // apart.
  void StopCounting(Jni jni);
  // From now on, probes ask UntracedCallers before a word that its filter has.
  void ShowEntries(Jni jni);
  bool shows_entries() const { return shows_entries_; }
  // If probes do not, the last frames of a full stack leave no words.
  bool passes_stack_limit() const { return passes_stack_limit_; }

 private:
  absl::Status PrepareRings();
  static void OnGuardStore(uintptr_t slot, uint32_t word) noexcept;
  void OnThreadStart(Jni jni, jthread thread);
  void SwitchToChecked(Jni jni, std::string_view reason);
  bool DiscardCompiledProbes(Jni jni);
  void NoteChecked(std::string_view reason);

  Session& session_;
  std::atomic<bool> unchecked_ = false;  // or counters
  std::atomic<bool> shows_entries_ = false;
  bool passes_stack_limit_ = false;
  bool live_ = false;
  bool starts_paused_ = false;
  std::mutex switching_;
};

}  // namespace startrail
