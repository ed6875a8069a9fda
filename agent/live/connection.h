// The agent's end of one viewer's socket. Nothing here waits, but for Leave.
#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "base/file_descriptor.h"
#include "proto/control/live_protocol.h"

namespace startrail {

class Connection {
 public:
  explicit Connection(FileDescriptor socket) : socket_(std::move(socket)) {}

  const FileDescriptor& socket() const { return socket_; }
  // Reads what has come. False once the viewer has gone.
  bool Read();
  absl::StatusOr<std::optional<LiveMessage>> TakeMessage() {
    return TakeLiveMessage(received_, kMaxViewerMessageBytes);
  }

  bool has_unsent() const { return sent_ < unsent_.size(); }
  // Sends as much as the socket takes, and keeps the rest for the next call. False once the viewer
  // has gone.
  bool Send(std::string_view messages = {});
  // Says why the connection ends, if the viewer takes that within `patience`.
  void Leave(std::string_view reason, std::chrono::milliseconds patience = {});

 private:
  FileDescriptor socket_;
  std::string received_;
  std::string unsent_;
  size_t sent_ = 0;
};

}  // namespace startrail
