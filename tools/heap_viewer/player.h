// Decides which event of a history is shown, and when the next one is. It holds a live JVM while it
// is paused, and applies the event filters to a trace as the agent would have.
#pragma once

#include <chrono>
#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "tools/heap_viewer/history.h"
#include "tools/heap_viewer/live_link.h"

namespace startrail::viewer {

// An event as it is shown. Coming back to the same event makes a new one.
struct ShownEvent {
  uint64_t serial = 0;  // from 1
  size_t index = 0;
  std::string json;
};

class Player {
 public:
  using Clock = std::chrono::steady_clock;
  static constexpr size_t kMaxMoves = 1'000'000;

  // Shows the event `first`, as soon as it exists. `filtered` says that an agent did the filtering.
  void Open(std::shared_ptr<History> history, size_t first, bool filtered, bool playing);
  // The link to the JVM of the open history, or null. A JVM that is let go runs on.
  void SetLink(LiveLink* link);

  void Play();
  // The next event to play is the first, whichever is shown.
  void PlayFromStart();
  void Pause();
  // These pause, and give the event that will be shown, if it exists yet. A step past the end of a
  // live history lets the JVM run to its next event.
  std::optional<size_t> Step(bool forward);
  std::optional<size_t> Seek(size_t index, bool after_other_moves);
  absl::Status SetFilters(const LayoutFilters& filters);
  void SetHoldsJvm(bool holds);
  // Events a second, or 0 for no limit. It does not slow events that are shown as they arrive.
  void SetRate(uint32_t rate) { rate_ = rate; }
  void IgnoreDelays() { ignores_delays_ = true; }

  // Shows the next event, or stops playing, if that is due. Gives whether it did either.
  bool Advance();
  // When Advance may do more without anything else having changed.
  Clock::time_point next_due() const;

  const History* history() const { return history_.get(); }
  const std::shared_ptr<const ShownEvent>& shown() const { return shown_; }
  size_t count() const { return history_ != nullptr ? history_->size() : 0; }
  bool moving() const { return !moves_.empty() && moves_.front() < count(); }
  // The event that is shown once the moves that can be made have been.
  size_t destination() const;
  // Whether the JVM has yet to confirm a command.
  bool awaits_jvm() const { return connected() && !link_->status().obeyed; }
  bool playing() const { return playing_; }
  bool holds_jvm() const { return holds_jvm_; }
  uint32_t rate() const { return rate_; }
  const LayoutFilters& filters() const { return filters_; }

 private:
  bool connected() const { return link_ != nullptr && link_->status().ended.empty(); }
  const LayoutFilter& FilterAt(size_t index) const;
  bool Passes(size_t index);
  bool ExpectsMore() const;
  void Show(size_t index);

  std::shared_ptr<History> history_;
  LiveLink* link_ = nullptr;
  bool filtered_ = false;
  std::shared_ptr<const ShownEvent> shown_;
  uint64_t serial_ = 0;
  size_t next_ = 0;           // where playing goes on
  std::deque<size_t> moves_;  // the last may be an event that has yet to arrive
  bool playing_ = false;
  bool holds_jvm_ = true;
  bool ignores_delays_ = false;
  uint32_t rate_ = 10;
  size_t paced_until_ = 0;
  Clock::time_point due_;
  LayoutFilters filters_ = {};
  EventCounts skipped_ = {};
};

}  // namespace startrail::viewer
