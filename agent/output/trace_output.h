// The writer thread's work on each job: through the flow filter, then into the right part or, in
// dropping mode, into the tally of what was lost.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "agent/buffers/intake.h"
#include "agent/filter/flow_filter.h"
#include "agent/sinks/output_options.h"
#include "agent/sinks/sink.h"
#include "proto/trace_writer.h"

namespace startrail {

class TraceOutput {
 public:
  // Writes the header at once. The arguments must outlive it.
  TraceOutput(const OutputOptions& options, const TraceHeader& header, const Window& window,
              Intake& intake, Sink& sink);

  void Write(const Job& job);
  // All that was logged up to `time` has been written. Flushes, and moves a timed window on.
  // `with_counters`: so have the counters.
  void Tick(uint64_t time, bool with_counters);
  void Flush();
  void Finish();

  std::optional<uint64_t> NextWindowTime() const;
  bool WatchesCalls() const { return filter_ && filter_->gate().WatchesCalls(); }
  bool WindowHasClosed() const {
    return filter_ && filter_->gate().state() == WindowGate::State::kClosed;
  }

 private:
  struct Loss {
    uint64_t words = 0;
    uint64_t records = 0;
  };

  void WriteChunk(const Job& job);
  void ReachEdge(const Job& job);
  void RestartThread(const Checkpoint& stack);
  void WriteWindowState(WindowGate::State state, uint64_t time);
  // These two write what goes before and after the filter's latest output.
  void FollowWindowStart(uint64_t time);
  void FollowWindowEnd(uint64_t time);
  void WriteCounts(uint64_t time);
  void Retire(const std::vector<Retired>& due, uint64_t time);
  bool PartIsFull() const;
  void StartNextPart();
  // Starts or stops dropping, as the sink's backlog demands.
  void WatchBacklog();
  void Drop(const Job& job, const FlowFilter::Output& chunk);
  void WriteLosses();

  const OutputOptions& options_;
  Intake& intake_;
  Sink& sink_;
  TraceWriter writer_;
  std::optional<FlowFilter> filter_;
  std::vector<uint32_t> unpacked_;
  EntryDecoder decoder_;
  WindowGate::State window_state_ = WindowGate::State::kOpen;  // as the trace has it
  bool dropping_ = false;
  std::map<ThreadId, Loss> losses_;  // since dropping started
  Loss total_loss_;
};

}  // namespace startrail
