// Both ends of the addresses unix:PATH and tcp:[HOST:]PORT. Without a host, TCP stays on loopback.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/file_descriptor.h"

namespace startrail {

bool IsSocketAddress(std::string_view text);

// Keeps trying for as long as `patience`, as the listener may have been started a moment ago.
absl::StatusOr<FileDescriptor> Connect(const std::string& address,
                                       std::chrono::milliseconds patience);

struct Listener {
  FileDescriptor socket;  // does not block
  std::string address;    // with the port that port 0 became
};

// A Unix socket is made for its owner only, in place of one that nothing listens on any more. The
// caller removes it again.
absl::StatusOr<Listener> ListenOn(const std::string& address);

// Listens until a connection sends something, and returns that one. A Unix socket is made for its
// owner only, and removed again. `on_listening` may be empty; it gets the port that port 0 became.
absl::StatusOr<FileDescriptor> AcceptSender(
    const std::string& address, const std::function<void(std::string_view)>& on_listening);

}  // namespace startrail
