// The viewer's end of a connection to an agent with `listen=`.
//
//   auto client = LiveClient::Connect("unix:heap.sock", {});
//   while (true) {
//     absl::StatusOr<LiveUpdate> update = (*client)->Receive();
//     if (!update.ok()) break;  // its message says why the connection ended
//     if (!update->snapshot.empty()) Show(DecodeLayout(update->snapshot));
//   }
#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "base/file_descriptor.h"
#include "proto/control/live_protocol.h"

namespace startrail {

// One thread at a time may call Receive, and any thread the rest.
class LiveClient {
 public:
  // `address` is unix:PATH or tcp:[HOST:]PORT. An empty token stands for that in kTokenVariable.
  // Waits for as long as `patience` for the JVM to listen, and then up to ten seconds for its
  // answer. The viewer that was connected before is sent away.
  static absl::StatusOr<std::unique_ptr<LiveClient>> Connect(
      const std::string& address, LiveHello hello, std::chrono::milliseconds patience = {});

  const LiveInfo& info() const { return info_; }

  // Waits for the next update. Fails with DeadlineExceeded after `timeout`, and can then be called
  // again. Any other failure is the end: Cancelled after Disconnect, Unavailable if the JVM has
  // exited or taken another viewer, DataLoss if it sent nonsense.
  absl::StatusOr<LiveUpdate> Receive(std::optional<std::chrono::milliseconds> timeout = {});

  // LiveState::commands counts these as they take effect. A connection that has ended shows in
  // Receive.
  absl::Status SetFilters(const LayoutFilters& filters);  // fails as CheckFilters does
  void Pause() { Send(LiveMessageKind::kPause); }
  void Resume() { Send(LiveMessageKind::kResume); }
  // Lets the JVM run until it has sent one more snapshot, and holds it there.
  void Step() { Send(LiveMessageKind::kStep); }
  // Ends a Receive that is waiting. The JVM runs on, as it does when this object or its process go.
  void Disconnect();

 private:
  using Deadline = std::optional<std::chrono::steady_clock::time_point>;

  explicit LiveClient(FileDescriptor socket) : socket_(std::move(socket)) {}

  void Send(LiveMessageKind kind, std::string_view body = {});
  absl::StatusOr<LiveMessage> NextMessage(Deadline deadline);

  const FileDescriptor socket_;
  LiveInfo info_;
  std::mutex sending_;
  std::atomic<bool> disconnected_ = false;
  std::string received_;
};

}  // namespace startrail
