// Runs a command in our place: signals sent to us reach it, and we can end the way it did.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "base/file_descriptor.h"

namespace startrail {

class ChildProcess {
 public:
  // Holds back the signals that are passed on, so it must come before any thread starts.
  ChildProcess();
  ~ChildProcess();

  // Searches PATH. The child inherits our environment and standard streams.
  absl::Status Start(std::vector<std::string> command);

  // Passes signals on until `descriptor` can be read, or until the child ends, which gives its
  // wait status. The descriptor may be -1.
  std::optional<int> Wait(int descriptor);

 private:
  sigset_t original_mask_{};
  FileDescriptor signals_;
  pid_t pid_ = 0;
};

// The exit code in a wait status. If a signal ended the child, ends this process by the same one.
int ExitLike(int wait_status);

}  // namespace startrail
