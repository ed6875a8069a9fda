// Under the option `repeatable`, gives objects identity hashes that depend neither on the run nor
// on which tests came before. docs/design/tasks.md has the rule.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "agent/core/session.h"
#include "agent/hotspot/vm/hash_generator.h"
#include "agent/loading/native_wrappers.h"

namespace startrail {

// A process has one.
class IdentityHashes {
 public:
  explicit IdentityHashes(Session& session) : session_(session) {}

  void Wrap(NativeWrappers& wrappers);
  // Until then the JVM chooses the hashes.
  void GoLive(Jni jni);

  // The seed is as in ProbeDuties.
  void StartTest(Jni jni, ThreadState& thread, int32_t seed);
  // For the thread that hands the task off.
  uint64_t SeedFor(Jni jni, ThreadState& thread, jobject task);
  // A task that was not handed off has no seed, and takes one from the thread's sequence.
  void StartTask(Jni jni, ThreadState& thread, std::optional<uint64_t> seed);
  static void EndTask(ThreadState& thread);

 private:
  static jint JNICALL HashCode(Jni jni, jobject object);
  static jint JNICALL IdentityHashCode(Jni jni, jclass system, jobject object);

  jint HashOf(Jni jni, jobject object);
  uint64_t KeyOf(jclass type) const;
  void Restart(Jni jni, HashSequence& sequence, uint64_t seed);

  Session& session_;
  HashGenerator::Function own_function_ = HashGenerator::FunctionOf(session_.structs());
  std::optional<HashGenerator> generator_;
  std::atomic<bool> live_ = false;
  std::mutex mutex_;
  absl::flat_hash_map<int32_t, uint64_t> test_runs_;  // by seed
};

}  // namespace startrail
