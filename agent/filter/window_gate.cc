#include "agent/filter/window_gate.h"

#include <algorithm>

namespace startrail {

WindowGate::WindowGate(const Window& window, const FlowTables& tables)
    : manual_(window.IsManual()), state_(window.start ? State::kWaiting : State::kOpen) {
  const auto prepare = [&](const std::optional<WindowEdge>& wanted, Edge& edge) {
    if (!wanted) return;
    if (wanted->kind == WindowEdge::Kind::kTime) {
      edge.time = wanted->nanos;
    } else if (wanted->kind == WindowEdge::Kind::kThrow) {
      edge.throws_left = wanted->call;
    } else if (wanted->counts_calls()) {
      edge.call.emplace(*wanted, tables);
    }
  };
  prepare(window.start, start_);
  prepare(window.stop, stop_);
}

void WindowGate::Learn(const Record& record) {
  if (start_.call) start_.call->Learn(record);
  if (stop_.call) stop_.call->Learn(record);
}

WindowGate::Range WindowGate::Pass(ThreadId thread, std::span<const uint32_t> words) {
  if (state_ == State::kClosed) return {};
  Range range{state_ == State::kOpen ? 0 : words.size(), words.size()};
  if (state_ == State::kWaiting && start_.call) {
    if (const std::optional<size_t> edge = start_.call->Find(thread, words)) {
      range.begin = *edge;
      state_ = State::kOpen;
    }
  }
  if (const std::optional<size_t> edge =
          stop_.call ? stop_.call->Find(thread, words) : std::nullopt) {
    range = {std::min(range.begin, *edge), *edge};
    state_ = State::kClosed;
  }
  return range;
}

std::optional<uint64_t> WindowGate::NextTime() const {
  if (state_ == State::kClosed) return std::nullopt;
  if (state_ == State::kOpen || !start_.time || paused_) return stop_.time;
  return std::min(*start_.time, stop_.time.value_or(*start_.time));
}

void WindowGate::ReachTime(uint64_t now) {
  if (state_ == State::kWaiting && !paused_ && start_.time && now >= *start_.time)
    state_ = State::kOpen;
  if (stop_.time && now >= *stop_.time) state_ = State::kClosed;
}

void WindowGate::ReachEdge(EdgeSet edges) {
  if (state_ == State::kWaiting && (edges & kStartEdge) != 0 &&
      (manual_ || --start_.throws_left == 0)) {
    state_ = State::kOpen;
  }
  // Like calls, throws count from the start of the run.
  if ((edges & kStopEdge) != 0 && (manual_ || --stop_.throws_left == 0))
    state_ = manual_ ? State::kWaiting : State::kClosed;
}

void WindowGate::Resume(WatchedCalls calls) {
  paused_ = false;
  if (start_.call) start_.call->Restart(calls.start);
  if (stop_.call) stop_.call->Restart(calls.stop);
}

bool WindowGate::WatchesCalls() const {
  return (state_ == State::kWaiting && start_.call) || (state_ != State::kClosed && stop_.call);
}

}  // namespace startrail
