#include "base/private_socket.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <string_view>
#include <system_error>

namespace startrail {
namespace {

// A socket's whole path has to fit in about 100 bytes.
constexpr size_t kMaxParentLength = 70;

std::string ParentFolder() {
  const char* chosen = std::getenv("TMPDIR");
  const std::string_view folder = chosen == nullptr ? "" : chosen;
  return std::string(folder.starts_with('/') && folder.size() <= kMaxParentLength ? folder
                                                                                  : "/tmp");
}

}  // namespace

PrivateSocket::~PrivateSocket() {
  std::error_code error;
  if (!folder_.empty()) std::filesystem::remove_all(folder_, error);
}

absl::Status PrivateSocket::Listen() {
  std::string folder = ParentFolder() + "/startrail-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) {
    return SystemError("cannot make a folder in " + ParentFolder());
  }
  folder_ = folder;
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
