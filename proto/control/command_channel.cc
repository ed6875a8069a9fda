#include "proto/control/command_channel.h"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "base/sockets.h"

namespace startrail {
namespace {

constexpr size_t kMaxTextBytes = size_t{32} << 10;

// One message's bytes, with room for a descriptor.
struct Envelope {
  explicit Envelope(std::string& bytes) : data{bytes.data(), bytes.size()} {
    header.msg_iov = &data;
    header.msg_iovlen = 1;
    header.msg_control = control.data();
    header.msg_controllen = control.size();
  }

  iovec data;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{};
};

}  // namespace

absl::StatusOr<CommandChannel> CommandChannel::Listen(const std::string& path) {
  absl::StatusOr<Listener> listener = ListenOn("unix:" + path, SOCK_SEQPACKET);
  if (!listener.ok()) return listener.status();
  return CommandChannel(listener->socket.Release());
}

absl::StatusOr<CommandChannel> CommandChannel::Connect(const std::string& path) {
  absl::StatusOr<FileDescriptor> socket = ConnectToPath(path, SOCK_SEQPACKET);
  if (!socket.ok()) return socket.status();
  return CommandChannel(socket->Release());
}

absl::StatusOr<CommandChannel> CommandChannel::Accept() const {
  CommandChannel channel(accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC));
  if (!channel.socket_.valid()) return SystemError("the agent did not connect");
  return channel;
}

void CommandChannel::Send(CommandMessageKind kind, std::string_view text, int descriptor) const {
  std::string bytes = static_cast<char>(kind) + std::string(text.substr(0, kMaxTextBytes));
  Envelope envelope(bytes);
  if (descriptor < 0) {
    envelope.header.msg_controllen = 0;
  } else {
    cmsghdr* rights = CMSG_FIRSTHDR(&envelope.header);
    rights->cmsg_len = CMSG_LEN(sizeof descriptor);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(rights), &descriptor, sizeof descriptor);
  }
  TEMP_FAILURE_RETRY(sendmsg(socket_.get(), &envelope.header, MSG_NOSIGNAL));
}

std::optional<CommandMessage> CommandChannel::Receive() const {
  std::string bytes(1 + kMaxTextBytes, '\0');
  Envelope envelope(bytes);
  const ssize_t size =
      TEMP_FAILURE_RETRY(recvmsg(socket_.get(), &envelope.header, MSG_CMSG_CLOEXEC));
  if (size <= 0) return std::nullopt;
  CommandMessage message{static_cast<CommandMessageKind>(bytes[0]), bytes.substr(1, size - 1)};
  const cmsghdr* rights = CMSG_FIRSTHDR(&envelope.header);
  if (rights != nullptr && rights->cmsg_type == SCM_RIGHTS) {
    int number = -1;
    std::memcpy(&number, CMSG_DATA(rights), sizeof number);
    message.descriptor = FileDescriptor(number);
  }
  return message;
}

}  // namespace startrail
