#include "agent/live/feed.h"

#include <algorithm>
#include <optional>

#include "agent/live/shutdown_signals.h"

namespace startrail {
namespace {

// A signal handler cannot wake a condition variable.
constexpr std::chrono::milliseconds kSignalCheckPeriod(50);

}  // namespace

void Feed::Reset() {
  connected_ = greeted_ = state_unsent_ = false;
  state_ = {};
  output_ = std::string();
  RunOn(0);
}

void Feed::Connect(const LiveHello& hello) {
  const std::lock_guard lock(mutex_);
  Reset();
  connected_ = true;
  state_.filters = hello.filters;
  if (hello.pause) RunOn(1);
}

void Feed::Disconnect() {
  const std::lock_guard lock(mutex_);
  Reset();
}

void Feed::RunOn(uint64_t steps) {
  steps_ = steps;
  state_.run = steps == 0 ? RunState::kRunning : RunState::kPausing;
  holding_ = false;
  changed_.notify_all();
}

absl::Status Feed::Obey(const LiveMessage& command) {
  const std::lock_guard lock(mutex_);
  switch (command.kind) {
    case LiveMessageKind::kFilters: {
      const absl::StatusOr<LayoutFilters> filters = DecodeFilters(command.body);
      if (!filters.ok()) return filters.status();
      state_.filters = *filters;
      changed_.notify_all();
      break;
    }
    case LiveMessageKind::kPause:
      if (holding_) {
        state_.run = RunState::kPaused;
        steps_ = 0;
      } else {
        RunOn(1);
      }
      break;
    case LiveMessageKind::kResume:
      if (state_.run != RunState::kRunning) RunOn(0);
      break;
    case LiveMessageKind::kStep:
      RunOn(steps_ + 1);
      break;
    default:
      return absl::InvalidArgumentError("the viewer sent an unknown command");
  }
  ++state_.commands;
  state_unsent_ = true;
  return absl::OkStatus();
}

std::string Feed::TakeOutput() {
  const std::lock_guard lock(mutex_);
  if (state_unsent_ && greeted_) Queue({});
  return std::exchange(output_, {});
}

void Feed::Queue(std::string_view snapshot) {
  AppendLiveMessage(output_, LiveMessageKind::kUpdate, EncodeUpdate(state_, snapshot));
  state_unsent_ = false;
}

bool Feed::IsDue(size_t event) const {
  const LayoutFilter& filter = state_.filters[event];
  return filter.enabled && (state_.counts[event] + 1) % filter.period == 0;
}

void Feed::Greet(const Snapshot& snapshot) {
  const std::lock_guard lock(mutex_);
  if (!connected_ || std::exchange(greeted_, true)) return;
  const auto event = static_cast<size_t>(LayoutEvent::kConnect);
  const bool due = IsDue(event);
  ++state_.counts[event];
  Queue(due ? snapshot() : "");
  on_output_();
}

bool Feed::Wants(LayoutEvent event) const {
  const std::lock_guard lock(mutex_);
  return greeted_ && IsDue(static_cast<size_t>(event));
}

void Feed::Offer(LayoutEvent event, const Snapshot& snapshot) {
  std::unique_lock lock(mutex_);
  if (!greeted_) return;
  const auto index = static_cast<size_t>(event);
  const bool due = IsDue(index);
  // A viewer that lags behind still gets the event at which it wanted the JVM to stop.
  const bool has_room = output_.size() < (WouldPause(index) ? 2 : 1) * kMaxBacklogBytes;
  ++state_.counts[index];
  if (due && !has_room) ++state_.dropped;
  const std::string_view bytes = due && has_room ? snapshot() : "";
  if (bytes.empty()) {
    state_unsent_ = true;
    return on_output_();
  }
  if (WouldPause(index)) {
    state_.run = RunState::kPaused;
    steps_ = 0;
  } else if (steps_ > 0) {
    --steps_;
  }
  Queue(bytes);
  on_output_();
  if (state_.run == RunState::kPaused || state_.filters[index].delay_millis > 0) Hold(index, lock);
}

void Feed::Hold(size_t event, std::unique_lock<std::mutex>& lock) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  std::optional<ShutdownSignals> signals;
  if (watches_signals_) signals.emplace();
  for (holding_ = true; holding_;) {
    Clock::time_point until = Clock::now() + kSignalCheckPeriod;
    if (state_.run != RunState::kPaused) {
      until =
          std::min(until, start + std::chrono::milliseconds(state_.filters[event].delay_millis));
      if (until <= Clock::now()) break;
    }
    changed_.wait_until(lock, until);
    if (!signals || !signals->seen()) continue;
    // The collections of shutdown hooks must not be held either.
    for (LayoutFilter& filter : state_.filters) filter = {filter.enabled, filter.period};
    RunOn(0);
    state_unsent_ = true;
    on_output_();
  }
  holding_ = false;
}

}  // namespace startrail
