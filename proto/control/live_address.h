// The addresses at which an agent can serve a viewer. None can be reached from another machine.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace startrail {

// Gives unix:PATH or tcp:HOST:PORT, with a numeric loopback host. Also takes a path with a slash,
// PORT, HOST:PORT and tcp://HOST:PORT. It looks no name up.
absl::StatusOr<std::string> ParseLiveAddress(std::string_view text);

}  // namespace startrail
