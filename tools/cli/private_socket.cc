#include "tools/cli/private_socket.h"

#include <sys/socket.h>
#include <sys/un.h>

namespace startrail {

absl::Status PrivateSocket::Listen() {
  if (absl::Status status = folder_.Create(); !status.ok()) return status;
  sockaddr_un address{};
  address.sun_family = AF_UNIX;
  path().copy(address.sun_path, sizeof address.sun_path - 1);
  socket_ = FileDescriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!socket_.valid() ||
      bind(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      listen(socket_.get(), SOMAXCONN) != 0) {
    return SystemError("cannot listen on " + path());
  }
  return absl::OkStatus();
}

}  // namespace startrail
