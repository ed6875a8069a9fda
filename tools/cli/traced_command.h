// Runs a command with the agent in its JVMs.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace startrail {

struct TracedCommand {
  struct Ending {
    int wait_status = 0;
    std::vector<std::string> kept_traces;
  };

  // Without an `output`, hands over a connection for each JVM's trace as that starts.
  absl::StatusOr<Ending> Run(const std::function<void(int connection)>& on_trace) const;
  bool is_java() const;

  std::vector<std::string> words;
  std::string spec;
  std::string output;
  std::vector<std::string> agent_options;
  bool traces_children = false;  // even if the command is `java`
};

}  // namespace startrail
