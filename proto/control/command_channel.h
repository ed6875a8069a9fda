// How `startrail attach` and `ctl` talk to the agent, over a Unix socket. For `attach` the agent
// connects: the JVM's own attach protocol carries only a short string in, so that names the socket.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/file_descriptor.h"

namespace startrail {

// The agent answers each of the first six with any number of kNote, and then kDone or kFailed.
// After an attach, it stops by itself if the command goes away.
enum class CommandMessageKind : char {
  kStart = 't',  // for an attach, with agent options and perhaps a descriptor for the trace
  kDump = 'd',
  kStop = 'x',
  kStatus = 's',
  kEnd = 'z',    // of the trace
  kFetch = 'f',  // each kNote has a descriptor of one of the trace's files, in order
  kNote = 'n',
  kDone = 'k',
  kFailed = 'e',
};

// How the answer to `ctl` starts, from kEnd on.
inline constexpr std::string_view kTraceHasEnded = "the trace has ended";

struct CommandMessage {
  CommandMessageKind kind;
  std::string text;
  FileDescriptor descriptor = {};
};

// Where a JVM with a manual window listens, in its own /tmp. The id is that in its own namespace.
inline std::string ControlSocketName(const std::string& process_id) {
  return ".startrail_pid" + process_id;
}

class CommandChannel {
 public:
  static absl::StatusOr<CommandChannel> Listen(const std::string& path);
  static absl::StatusOr<CommandChannel> Connect(const std::string& path);

  // Takes a connection that has already been made to this listener.
  absl::StatusOr<CommandChannel> Accept() const;
  // A failure shows in the next Receive. Text past 32 KB is cut.
  void Send(CommandMessageKind kind, std::string_view text = {}, int descriptor = -1) const;
  // Waits. Empty once the other side has gone.
  std::optional<CommandMessage> Receive() const;
  int descriptor() const { return socket_.get(); }
  const FileDescriptor& socket() const { return socket_; }

 private:
  explicit CommandChannel(int socket) : socket_(socket) {}

  FileDescriptor socket_;
};

}  // namespace startrail
