// Numbers each hand-off of a task, and finds that number again when some thread runs the task.
// docs/design/tasks.md has the rules.
#pragma once

#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "agent/core/session.h"
#include "agent/instrument/probe_calls.h"
#include "agent/runtime/identity_hashes.h"
#include "proto/records/waiting_tasks.h"

namespace startrail {

class Tasks {
 public:
  // `hashes` is null without the option `repeatable`.
  Tasks(Session& session, IdentityHashes* hashes) : session_(session), hashes_(hashes) {}

  // Call it while the agent loads.
  absl::Status Start();
  void Record(Jni jni, ThreadState& thread, TaskStep step, jobject task);

 private:
  // The number of a hand-off, and in its low bits the log with the latest record about it. The
  // first that waits is its task's tag.
  using Ticket = uint64_t;
  static constexpr int kLogBits = 10;

  uint64_t SeedFor(Jni jni, ThreadState& thread, jobject task);
  void HandOff(Jni jni, ThreadState& thread, jobject task);
  void Begin(Jni jni, ThreadState& thread, jobject task, bool again);
  void Drop(ThreadState& thread, jobject task);

  // These need the mutex.
  Ticket TicketFor(uint64_t number, ThreadLog* log);
  // Puts the records about it ahead of those that this thread makes next. Gives its number.
  uint64_t Claim(Ticket ticket, const ThreadState& thread);
  // Gives the ticket that takes the place of this one; 0 for none.
  Ticket Advance(uint64_t number);

  Session& session_;
  IdentityHashes* const hashes_;
  Jvmti tags_;
  std::mutex mutex_;
  uint64_t last_number_ = 0;
  // For a task that is handed off again before it has started, by the number in its tag.
  absl::flat_hash_map<uint64_t, std::deque<Ticket>> later_;
  std::vector<ThreadLog*> logs_;
  absl::flat_hash_map<ThreadLog*, uint32_t> log_numbers_;
  WaitingTasks<uint64_t> seeds_;
};

}  // namespace startrail
