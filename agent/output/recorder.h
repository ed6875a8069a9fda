// Takes records from any thread, and has a writer thread put them in the trace. Knows no JVM.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "agent/buffers/job_queue.h"
#include "agent/buffers/retired.h"
#include "agent/buffers/rings.h"
#include "agent/buffers/thread_log.h"
#include "agent/sinks/output_options.h"
#include "proto/records/schema.h"
#include "spec/window.h"

namespace startrail {

struct RunDescription {
  std::string jvm;
  std::vector<std::string> command_line;
  std::string engine;
  std::string expanded_spec;
};

// Calls may wait for the writer, which never waits for the JVM. After Finish or a failed write
// they do nothing, and the windows of thread logs stay valid.
class Recorder {
 public:
  static absl::StatusOr<std::unique_ptr<Recorder>> Open(const OutputOptions& options,
                                                        const Schema& schema,
                                                        const RunDescription& run,
                                                        const Window& window = {});
  // Finishes, and frees every log. The agent never does this, as daemon threads outlive it.
  ~Recorder();

  // Nanoseconds since Open.
  uint64_t Now() const;
  // Writes a record that belongs to no thread, ahead of whatever any thread logs afterwards.
  // `values` has every field of the catalogue entry, in its order.
  void Emit(RecordId id, std::initializer_list<Value> values);
  // The same for many records of one field each.
  void EmitEach(RecordId id, std::span<const uint64_t> values);
  // Lets the writer forget a thread or class, after all that was logged about it.
  void Retire(Retired retired);
  // The first of so many tokens; 0 if none are left. Those of a class come back once it is retired.
  Token TakeTokens(uint32_t count);
  // The same for the sites of the object graph.
  uint32_t TakeGraphSites(uint32_t count);

  // Logs take their buffers from there, once it is reserved.
  Rings& rings();
  CounterTables& counters();
  GraphCounters& graph_counters();
  ThreadLog* OpenLog(ThreadId thread);
  // Writes out and frees the log. Its window must not be used again.
  void CloseLog(ThreadLog* log);
  // Queues what every open log holds so far, ahead of later records.
  void CollectLogs();
  // The same for one log, which may have been closed.
  void CollectLog(ThreadLog* log);
  // See ThreadLog::Hold.
  std::optional<ThreadLog::QueuedWord> HoldLastWord(ThreadId thread);
  // Waits until all that has been logged has gone to the sink. False if nothing is written any
  // more.
  bool Flush();
  // An edge of the window is here: after all that the logs hold, and last that of `own`.
  void SignalWindow(EdgeSet edges, ThreadLog* own = nullptr);
  // For a thread that has just logged the entry or exit of a method that the window watches. Puts
  // that after what other threads did before it, and ahead of what they do next.
  void SynchronizeWatchedCall(ThreadLog* log);
  // No words are logged between these two, so a window cannot open. Afterwards each thread restarts
  // its log before its first word; `stacks` serve until then.
  void PauseFlow();
  void ResumeFlow(std::vector<Checkpoint> stacks, WatchedCalls calls);
  // For good. It may take a moment to say so.
  bool window_has_closed() const;

  // False once nothing more will be written.
  bool active() const;
  // Writes what every log holds, though its thread may still run, and then the footer.
  void Finish();
  // After Finish: why writing stopped early, if it did.
  absl::Status status() const;
  // Where the trace really goes; if it is split, its first part.
  const std::string& name() const;
  // Those that hold the trace by now, in order. A stream has none.
  std::vector<std::string> Files() const;

 private:
  struct State;

  explicit Recorder(std::unique_ptr<State> state);
  void RunWriter();
  void WriteJobs();
  // Returns the place in the queue that the logs reach.
  uint64_t QueueLogs(ThreadLog* last = nullptr);
  void QueueCounters();

  const std::unique_ptr<State> state_;
};

}  // namespace startrail
