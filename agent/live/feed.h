// Stands between the JVM's pauses and the thread that talks to the viewer: applies the filters,
// queues what is to be sent, and holds the JVM for as long as the viewer wants.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "proto/control/live_protocol.h"

namespace startrail {

class Feed {
 public:
  // Gives an encoded layout, or nothing if none was taken. It is called only if that is to be sent.
  using Snapshot = std::function<std::string_view()>;

  // `on_output` is called when TakeOutput has something new. See ShutdownSignals for the flag.
  Feed(std::function<void()> on_output, bool watches_signals)
      : on_output_(std::move(on_output)), watches_signals_(watches_signals) {}

  // For the thread that talks to the viewer.
  void Connect(const LiveHello& hello);
  void Disconnect();
  absl::Status Obey(const LiveMessage& command);
  // Whole messages.
  std::string TakeOutput();

  // For the JVM's side. A new viewer gets no other event until it has been greeted.
  bool connected() const { return connected_; }
  void Greet(const Snapshot& snapshot);
  // Whether the next event of this type would be sent.
  bool Wants(LayoutEvent event) const;
  // Returns when the JVM may go on.
  void Offer(LayoutEvent event, const Snapshot& snapshot);

 private:
  // Far more than a viewer that keeps up ever needs.
  static constexpr size_t kMaxBacklogBytes = size_t{4} << 20;

  bool IsDue(size_t event) const;
  bool WouldPause(size_t event) const { return state_.filters[event].pause || steps_ == 1; }
  void Queue(std::string_view snapshot);
  void Hold(size_t event, std::unique_lock<std::mutex>& lock);
  void RunOn(uint64_t steps);
  void Reset();

  const std::function<void()> on_output_;
  const bool watches_signals_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<bool> connected_ = false;
  bool greeted_ = false;
  LiveState state_;
  bool state_unsent_ = false;
  uint64_t steps_ = 0;  // the JVM is paused after this many more snapshots; 0 for never
  bool holding_ = false;
  std::string output_;
};

}  // namespace startrail
