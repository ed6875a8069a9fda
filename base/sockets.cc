#include "base/sockets.h"

#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <thread>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace startrail {
namespace {

constexpr std::string_view kUnix = "unix:";
constexpr std::string_view kTcp = "tcp:";
constexpr int kMaxPort = 65535;
constexpr int kConnectTimeoutMillis = 10'000;
constexpr std::chrono::milliseconds kRetryPause(20);
constexpr size_t kMaxSilentConnections = 16;

struct Endpoint {
  sockaddr_storage storage{};
  socklen_t size = 0;

  Endpoint(const void* address, socklen_t address_size) : size(address_size) {
    std::memcpy(&storage, address, size);
  }
  int family() const { return storage.ss_family; }
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage); }
};

absl::StatusOr<std::vector<Endpoint>> ResolveUnix(const std::string& address) {
  const std::string path = address.substr(kUnix.size());
  sockaddr_un name{};
  if (path.empty() || path.size() >= sizeof name.sun_path) {
    return absl::InvalidArgumentError(absl::StrCat(address, ": a socket's path needs from 1 to ",
                                                   sizeof name.sun_path - 1, " bytes"));
  }
  name.sun_family = AF_UNIX;
  path.copy(name.sun_path, path.size());
  return std::vector{Endpoint(&name, sizeof name)};
}

absl::StatusOr<std::vector<Endpoint>> ResolveTcp(const std::string& address) {
  const size_t colon = address.rfind(':');
  std::string host = colon < kTcp.size() ? "" : address.substr(kTcp.size(), colon - kTcp.size());
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host.empty()) host = "127.0.0.1";
  int port = 0;
  if (!absl::SimpleAtoi(address.substr(colon + 1), &port) || port < 0 || port > kMaxPort) {
    return absl::InvalidArgumentError(address +
                                      ": expected tcp:HOST:PORT, with a port up to 65535");
  }
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* first = nullptr;
  if (const int error = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &first)) {
    return absl::NotFoundError(
        absl::StrCat(address, ": cannot find the host ", host, ": ", gai_strerror(error)));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(first, freeaddrinfo);
  std::vector<Endpoint> endpoints;
  for (const addrinfo* info = first; info != nullptr; info = info->ai_next) {
    endpoints.emplace_back(info->ai_addr, info->ai_addrlen);
  }
  // So that a listener on "localhost" is also one on 127.0.0.1.
  std::stable_partition(endpoints.begin(), endpoints.end(),
                        [](const Endpoint& e) { return e.family() == AF_INET; });
  return endpoints;
}

absl::StatusOr<std::vector<Endpoint>> Resolve(const std::string& address) {
  return address.starts_with(kUnix) ? ResolveUnix(address) : ResolveTcp(address);
}

void Enable(const FileDescriptor& socket, int option) {
  const int on = 1;
  setsockopt(socket.get(), SOL_SOCKET, option, &on, sizeof on);
}

FileDescriptor NewSocket(const Endpoint& endpoint) {
  FileDescriptor made(socket(endpoint.family(), SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  // Notices a peer whose machine has gone. Accepted sockets inherit it.
  if (made.valid()) Enable(made, SO_KEEPALIVE);
  return made;
}

// This and ListenAt leave the cause of a failure in errno.
FileDescriptor ConnectTo(const Endpoint& endpoint) {
  FileDescriptor socket = NewSocket(endpoint);
  if (!socket.valid() || connect(socket.get(), endpoint.get(), endpoint.size) == 0) return socket;
  if (errno != EINPROGRESS) return {};
  pollfd wait{socket.get(), POLLOUT, 0};
  int error = ETIMEDOUT;
  socklen_t size = sizeof error;
  if (poll(&wait, 1, kConnectTimeoutMillis) > 0) {
    getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &error, &size);
  }
  errno = error;
  return error == 0 ? std::move(socket) : FileDescriptor();
}

FileDescriptor ListenAt(const Endpoint& endpoint) {
  FileDescriptor socket = NewSocket(endpoint);
  if (!socket.valid()) return socket;
  Enable(socket, SO_REUSEADDR);
  // Linux gives the file that bind makes the mode of the socket.
  if ((endpoint.family() == AF_UNIX && fchmod(socket.get(), S_IRUSR | S_IWUSR) != 0) ||
      bind(socket.get(), endpoint.get(), endpoint.size) != 0 ||
      listen(socket.get(), SOMAXCONN) != 0) {
    return {};
  }
  return socket;
}

void RemoveIfAbandoned(const std::string& path, const Endpoint& endpoint) {
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0 || !S_ISSOCK(status.st_mode)) return;
  // A live listener turns down a socket of the wrong type without ever seeing it.
  const FileDescriptor probe(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  if (connect(probe.get(), endpoint.get(), endpoint.size) != 0 && errno == ECONNREFUSED) {
    unlink(path.c_str());
  }
}

std::string WithBoundPort(const std::string& address, const FileDescriptor& listener) {
  sockaddr_in6 name{};  // has its port where sockaddr_in does
  socklen_t size = sizeof name;
  getsockname(listener.get(), reinterpret_cast<sockaddr*>(&name), &size);
  std::string start = address.substr(0, address.rfind(':'));
  if (start.size() <= kTcp.size()) start = "tcp:127.0.0.1";
  return absl::StrCat(start, ":", ntohs(name.sin6_port));
}

// Scripts test whether a port is open by connecting to it, which must not use up the listener.
absl::StatusOr<FileDescriptor> AwaitSender(const FileDescriptor& listener,
                                           const std::string& address) {
  std::vector<FileDescriptor> silent;
  while (true) {
    std::vector<pollfd> waits{{listener.get(), POLLIN, 0}};
    for (const FileDescriptor& connection : silent) waits.push_back({connection.get(), POLLIN, 0});
    poll(waits.data(), waits.size(), -1);
    for (auto connection = silent.begin(); connection != silent.end();) {
      char byte = 0;
      const ssize_t size = recv(connection->get(), &byte, 1, MSG_PEEK | MSG_DONTWAIT);
      if (size > 0) return std::move(*connection);
      connection = size < 0 && errno == EAGAIN ? connection + 1 : silent.erase(connection);
    }
    FileDescriptor connection(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (connection.valid()) {
      if (silent.size() == kMaxSilentConnections) silent.erase(silent.begin());
      silent.push_back(std::move(connection));
    } else if (errno != EAGAIN && errno != EINTR && errno != ECONNABORTED) {
      return SystemError("cannot accept a connection on " + address);
    }
  }
}

}  // namespace

bool IsSocketAddress(std::string_view text) {
  return text.starts_with(kUnix) || text.starts_with(kTcp);
}

absl::StatusOr<FileDescriptor> Connect(const std::string& address,
                                       std::chrono::milliseconds patience) {
  const absl::StatusOr<std::vector<Endpoint>> endpoints = Resolve(address);
  if (!endpoints.ok()) return endpoints.status();
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (true) {
    int error = 0;
    for (const Endpoint& endpoint : *endpoints) {
      FileDescriptor socket = ConnectTo(endpoint);
      if (socket.valid()) return socket;
      if (error == 0) error = errno;
    }
    const bool not_yet = error == ECONNREFUSED || error == ENOENT || error == EAGAIN;
    if (!not_yet || std::chrono::steady_clock::now() >= deadline) {
      return SystemError("cannot connect to " + address, error);
    }
    std::this_thread::sleep_for(kRetryPause);
  }
}

absl::StatusOr<Listener> ListenOn(const std::string& address) {
  const absl::StatusOr<std::vector<Endpoint>> endpoints = Resolve(address);
  if (!endpoints.ok()) return endpoints.status();
  const Endpoint& endpoint = endpoints->front();
  const bool is_unix = endpoint.family() == AF_UNIX;
  if (is_unix) RemoveIfAbandoned(address.substr(kUnix.size()), endpoint);
  Listener listener{ListenAt(endpoint), address};
  if (!listener.socket.valid()) {
    const int error = errno;
    const absl::Status status = SystemError("cannot listen on " + address, error);
    return error == EADDRINUSE ? absl::AlreadyExistsError(status.message()) : status;
  }
  if (!is_unix) listener.address = WithBoundPort(address, listener.socket);
  return listener;
}

absl::StatusOr<FileDescriptor> AcceptSender(
    const std::string& address, const std::function<void(std::string_view)>& on_listening) {
  const absl::StatusOr<Listener> listener = ListenOn(address);
  if (!listener.ok()) return listener.status();
  if (on_listening) on_listening(listener->address);
  absl::StatusOr<FileDescriptor> sender = AwaitSender(listener->socket, address);
  if (address.starts_with(kUnix)) unlink(address.substr(kUnix.size()).c_str());
  return sender;
}

}  // namespace startrail
