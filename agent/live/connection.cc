#include "agent/live/connection.h"

#include <poll.h>
#include <sys/socket.h>

#include <array>

#include "base/sockets.h"

namespace startrail {

bool Connection::Read() {
  std::array<char, kMaxViewerMessageBytes> buffer;
  const ssize_t size = recv(socket_.get(), buffer.data(), buffer.size(), MSG_DONTWAIT);
  if (size > 0) received_.append(buffer.data(), size);
  return size > 0 || (size < 0 && errno == EAGAIN);
}

bool Connection::Send(std::string_view messages) {
  unsent_ += messages;
  while (has_unsent()) {
    const ssize_t size = send(socket_.get(), unsent_.data() + sent_, unsent_.size() - sent_,
                              MSG_DONTWAIT | MSG_NOSIGNAL);
    if (size < 0) return errno == EAGAIN;
    sent_ += size;
  }
  unsent_.clear();
  sent_ = 0;
  return true;
}

void Connection::Leave(std::string_view reason, std::chrono::milliseconds patience) {
  AppendLiveMessage(unsent_, LiveMessageKind::kGoodbye, reason);
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (Send() && has_unsent()) {
    if (std::chrono::steady_clock::now() >= deadline || !Await(socket_, POLLOUT, deadline)) break;
  }
  // Closing over unread bytes would reset the connection, and could take the reason with it.
  Read();
}

}  // namespace startrail
