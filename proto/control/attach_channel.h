// How `startrail attach` talks to the agent that it has loaded. The JVM's own attach protocol
// carries only a short string in and a number out, so that string names this Unix socket.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/file_descriptor.h"

namespace startrail {

// The agent answers kStart, kDump and kStop with any number of kNote, and then kDone or kFailed. It
// stops by itself if the command goes away.
enum class AttachMessageKind : char {
  kStart = 't',  // with agent options, and perhaps a descriptor for the trace
  kDump = 'd',
  kStop = 'x',
  kNote = 'n',
  kDone = 'k',
  kFailed = 'e',
};

struct AttachMessage {
  AttachMessageKind kind;
  std::string text;
  FileDescriptor descriptor = {};
};

class AttachChannel {
 public:
  static absl::StatusOr<AttachChannel> Listen(const std::string& path);
  static absl::StatusOr<AttachChannel> Connect(const std::string& path);

  // Takes a connection that has already been made to this listener.
  absl::StatusOr<AttachChannel> Accept() const;
  // A failure shows in the next Receive. Text past 32 KB is cut.
  void Send(AttachMessageKind kind, std::string_view text = {}, int descriptor = -1) const;
  // Waits. Empty once the other side has gone.
  std::optional<AttachMessage> Receive() const;
  int descriptor() const { return socket_.get(); }

 private:
  explicit AttachChannel(int socket) : socket_(socket) {}

  FileDescriptor socket_;
};

}  // namespace startrail
