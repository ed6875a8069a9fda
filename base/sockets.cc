#include "base/sockets.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <thread>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace startrail {
namespace {

constexpr std::string_view kUnix = "unix:";
constexpr std::string_view kTcp = "tcp:";
constexpr int kMaxPort = 65535;
constexpr std::chrono::seconds kConnectTimeout(10);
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

struct HostAndPort {
  std::string host;
  int port = 0;
};

// Of [HOST:]PORT.
std::optional<HostAndPort> SplitHostAndPort(const std::string& text) {
  const size_t colon = text.rfind(':');
  std::string host = colon == text.npos ? "" : text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  int port = 0;
  if (!absl::SimpleAtoi(text.substr(colon + 1), &port) || port < 0 || port > kMaxPort) return {};
  return HostAndPort{host.empty() ? "127.0.0.1" : host, port};
}

// Takes "SCHEME:" or "SCHEME://" off the front.
bool TakeScheme(std::string& text, const std::string& scheme) {
  if (!absl::StartsWithIgnoreCase(text, scheme + ":")) return false;
  text.erase(0, scheme.size() + 1);
  if (text.starts_with("//")) text.erase(0, 2);
  return true;
}

std::optional<std::string> LoopbackHost(const std::string& host) {
  if (absl::EqualsIgnoreCase(host, "localhost")) return "127.0.0.1";
  if (in_addr v4{}; inet_pton(AF_INET, host.c_str(), &v4) == 1) {
    if (ntohl(v4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET) return host;
  }
  if (in6_addr v6{}; inet_pton(AF_INET6, host.c_str(), &v6) == 1) {
    if (IN6_IS_ADDR_LOOPBACK(&v6)) return "[::1]";
  }
  return std::nullopt;
}

absl::StatusOr<std::vector<Endpoint>> ResolveTcp(const std::string& address) {
  const std::optional<HostAndPort> split = SplitHostAndPort(address.substr(kTcp.size()));
  if (!split) {
    return absl::InvalidArgumentError(address +
                                      ": expected tcp:HOST:PORT, with a port up to 65535");
  }
  const auto& [host, port] = *split;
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

FileDescriptor NewSocket(const Endpoint& endpoint, int type) {
  FileDescriptor made(socket(endpoint.family(), type | SOCK_CLOEXEC, 0));
  // Notices a peer whose machine has gone. Accepted sockets inherit it.
  if (made.valid()) Enable(made, SO_KEEPALIVE);
  return made;
}

// This and ListenAt leave the cause of a failure in errno.
FileDescriptor ConnectTo(const Endpoint& endpoint, int type) {
  FileDescriptor socket = NewSocket(endpoint, type);
  if (!socket.valid() || connect(socket.get(), endpoint.get(), endpoint.size) == 0) return socket;
  if (errno != EINPROGRESS) return {};
  int error = ETIMEDOUT;
  socklen_t size = sizeof error;
  if (Await(socket, POLLOUT, std::chrono::steady_clock::now() + kConnectTimeout)) {
    getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &error, &size);
  }
  errno = error;
  return error == 0 ? std::move(socket) : FileDescriptor();
}

FileDescriptor ListenAt(const Endpoint& endpoint, int type) {
  FileDescriptor socket = NewSocket(endpoint, type | SOCK_NONBLOCK);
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

std::optional<std::string> SocketPathOf(std::string_view address) {
  if (!address.starts_with(kUnix)) return std::nullopt;
  return std::string(address.substr(kUnix.size()));
}

absl::StatusOr<std::string> ParseLocalAddress(std::string_view text) {
  std::string rest(text);
  absl::StripAsciiWhitespace(&rest);
  const absl::Status unknown =
      absl::InvalidArgumentError("expected unix:PATH, or tcp:PORT with a port up to 65535");
  const bool is_tcp = TakeScheme(rest, "tcp");
  if (!is_tcp && (TakeScheme(rest, "unix") ||
                  (absl::StrContains(rest, '/') && !absl::StrContains(rest, "://")))) {
    if (rest.empty() || absl::StrContains(rest, '\0')) return unknown;
    return "unix:" + rest;
  }
  const std::optional<HostAndPort> split = SplitHostAndPort(rest);
  if (!split || absl::StrContains(rest, '/')) return unknown;
  const std::optional<std::string> host = LoopbackHost(split->host);
  if (!host) {
    return absl::InvalidArgumentError(
        "the host must be localhost, 127.0.0.1 or [::1]; from another machine, forward the port "
        "with ssh -L");
  }
  return absl::StrCat("tcp:", *host, ":", split->port);
}

absl::StatusOr<FileDescriptor> Connect(const std::string& address,
                                       std::chrono::milliseconds patience) {
  const absl::StatusOr<std::vector<Endpoint>> endpoints = Resolve(address);
  if (!endpoints.ok()) return endpoints.status();
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (true) {
    int error = 0;
    for (const Endpoint& endpoint : *endpoints) {
      FileDescriptor socket = ConnectTo(endpoint, SOCK_STREAM | SOCK_NONBLOCK);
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

absl::StatusOr<FileDescriptor> ConnectToPath(const std::string& path, int type) {
  const absl::StatusOr<std::vector<Endpoint>> endpoints = ResolveUnix("unix:" + path);
  if (!endpoints.ok()) return endpoints.status();
  FileDescriptor socket = ConnectTo(endpoints->front(), type);
  if (!socket.valid()) return SystemError("cannot connect to " + path);
  return socket;
}

absl::StatusOr<Listener> ListenOn(const std::string& address, int type) {
  const absl::StatusOr<std::vector<Endpoint>> endpoints = Resolve(address);
  if (!endpoints.ok()) return endpoints.status();
  const Endpoint& endpoint = endpoints->front();
  const bool is_unix = endpoint.family() == AF_UNIX;
  if (is_unix) RemoveIfAbandoned(address.substr(kUnix.size()), endpoint);
  Listener listener{ListenAt(endpoint, type), address};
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

std::optional<ucred> PeerOf(const FileDescriptor& socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return std::nullopt;
  return peer;
}

bool Await(const FileDescriptor& socket, int16_t events,
           std::optional<std::chrono::steady_clock::time_point> deadline) {
  while (true) {
    int millis = -1;
    if (deadline) {
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(
          *deadline - std::chrono::steady_clock::now());
      millis = static_cast<int>(std::clamp<int64_t>(left.count(), 0, INT32_MAX));
    }
    pollfd wait{socket.get(), events, 0};
    if (poll(&wait, 1, millis) > 0) return true;
    if (millis == 0) return false;
  }
}

absl::StatusOr<std::string> NewToken() {
  std::string bytes(16, '\0');
  if (getentropy(bytes.data(), bytes.size()) != 0) return SystemError("cannot make a token");
  return absl::BytesToHexString(bytes);
}

bool IsToken(const std::string& given, const std::string& token) {
  if (given.size() != token.size()) return false;
  unsigned difference = 0;
  for (size_t i = 0; i < token.size(); ++i) difference |= given[i] ^ token[i];
  return difference == 0;
}

}  // namespace startrail
