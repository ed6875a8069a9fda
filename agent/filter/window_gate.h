// Knows whether the spec's window is open, and finds its edges in the flow.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "agent/buffers/job_queue.h"
#include "agent/filter/call_watch.h"
#include "spec/window.h"

namespace startrail {

class WindowGate {
 public:
  // A manual window goes back to waiting.
  enum class State : uint8_t { kWaiting, kOpen, kClosed };
  // The words from `begin` up to `end` are in the window.
  struct Range {
    size_t begin = 0;
    size_t end = 0;
  };

  WindowGate(const Window& window, const FlowTables& tables);

  void Learn(const Record& record);
  // Every word must pass through, in the order of the trace.
  Range Pass(ThreadId thread, std::span<const uint32_t> words);
  // When the next edge is due, if that is a time; and what to call then.
  std::optional<uint64_t> NextTime() const;
  void ReachTime(uint64_t now);
  // A throw that these edges count, or a command.
  void ReachEdge(EdgeSet edges);
  // It sees no words between these two, and so does not open.
  void Pause() { paused_ = true; }
  void Resume(WatchedCalls calls);

  State state() const { return state_; }
  bool WatchesCalls() const;

 private:
  struct Edge {
    std::optional<uint64_t> time;
    std::optional<CallWatch> call;
    uint64_t throws_left = 0;
  };

  const bool manual_;
  State state_;
  bool paused_ = false;
  Edge start_;
  Edge stop_;
};

}  // namespace startrail
