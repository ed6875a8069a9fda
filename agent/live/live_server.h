// Serves one viewer at a time, on a thread of its own that sleeps while there is none. A viewer
// that is admitted takes the place of the one before, which may have hung.
#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <thread>

#include "absl/status/statusor.h"
#include "agent/live/connection.h"
#include "agent/live/feed.h"
#include "agent/live/viewer_listener.h"

namespace startrail {

class LiveServer {
 public:
  // Viewers can connect from now on, and wait for Start.
  static absl::StatusOr<std::unique_ptr<LiveServer>> Open(const std::string& address,
                                                          bool watches_signals);
  ~LiveServer() { Stop(""); }

  // For the user; may be empty.
  std::string note() const { return listener_->note(); }
  Feed& feed() { return feed_; }
  // The thread calls `on_viewer` for each that it admits, which must lead to Feed::Greet.
  absl::Status Start(LiveInfo info, std::function<void()> on_viewer);
  // Lets the JVM go, tells the viewer why, and stops listening.
  void Stop(const std::string& reason);

 private:
  LiveServer(std::unique_ptr<ViewerListener> listener, FileDescriptor alarm, bool watches_signals);

  void Wake() const;
  void Run();
  void Await() const;
  void Accept();
  // False if the caller has yet to say who it is.
  bool Hear(Connection& caller);
  // False if the connection is over.
  bool Serve(Connection& viewer);
  void DropViewer();

  std::unique_ptr<ViewerListener> listener_;
  const FileDescriptor alarm_;  // an eventfd that wakes the thread
  Feed feed_;
  LiveInfo info_;
  std::function<void()> on_viewer_;
  std::list<Connection> callers_;
  std::optional<Connection> viewer_;
  bool cannot_accept_ = false;  // for want of descriptors or memory
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace startrail
