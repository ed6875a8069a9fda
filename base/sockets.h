// Both ends of the addresses unix:PATH and tcp:[HOST:]PORT. Without a host, TCP stays on loopback.
#pragma once

#include <sys/socket.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/file_descriptor.h"

namespace startrail {

bool IsSocketAddress(std::string_view text);
// The PATH of unix:PATH.
std::optional<std::string> SocketPathOf(std::string_view address);

// For an address that no other machine may reach. Gives unix:PATH or tcp:HOST:PORT, with a numeric
// loopback host. Also takes a path with a slash, PORT, HOST:PORT and tcp://HOST:PORT. It looks no
// name up.
absl::StatusOr<std::string> ParseLocalAddress(std::string_view text);

// Keeps trying for as long as `patience`, as the listener may have been started a moment ago.
absl::StatusOr<FileDescriptor> Connect(const std::string& address,
                                       std::chrono::milliseconds patience);

// Tries once, and gives a socket that blocks.
absl::StatusOr<FileDescriptor> ConnectToPath(const std::string& path, int type);

struct Listener {
  FileDescriptor socket;  // does not block
  std::string address;    // with the port that port 0 became
};

// A Unix socket is made for its owner only, in place of one that nothing listens on any more. The
// caller removes it again.
absl::StatusOr<Listener> ListenOn(const std::string& address, int type = SOCK_STREAM);

// Listens until a connection sends something, and returns that one. A Unix socket is made for its
// owner only, and removed again. `on_listening` may be empty; it gets the port that port 0 became.
absl::StatusOr<FileDescriptor> AcceptSender(
    const std::string& address, const std::function<void(std::string_view)>& on_listening);

// The process at the other end of a Unix socket.
std::optional<ucred> PeerOf(const FileDescriptor& socket);

// Waits for poll's events. False once the deadline, if there is one, has passed.
bool Await(const FileDescriptor& socket, int16_t events,
           std::optional<std::chrono::steady_clock::time_point> deadline);

// Any user can connect to a TCP port, so a token guards it. This one is random, in 32 hex digits.
absl::StatusOr<std::string> NewToken();
// Takes as long wherever the first difference is.
bool IsToken(const std::string& given, const std::string& token);

}  // namespace startrail
