// Serves the page and its questions to this machine's holder of a secret URL, and no file.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace startrail::viewer {

class Server {
 public:
  // Gets the NAME of POST /api/NAME and the body, and gives JSON.
  using Answerer = std::function<absl::StatusOr<std::string>(const std::string& question,
                                                             const std::string& request)>;

  // Listens on 127.0.0.1, on a free port for 0, and answers from other threads until destroyed.
  static absl::StatusOr<std::unique_ptr<Server>> Start(uint16_t port, Answerer answer);

  virtual ~Server() = default;
  // With the token.
  virtual std::string url() const = 0;
};

}  // namespace startrail::viewer
