// The Python process in which scripts run, and the lines that go to and from it.
#pragma once

#include <sys/types.h>

#include <array>
#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/file_descriptor.h"
#include "tools/heap_viewer/console.h"

namespace startrail::viewer {

class ScriptProcess {
 public:
  using Output = std::function<void(Voice voice, std::string_view text)>;
  using Deadline = std::chrono::steady_clock::time_point;

  // Searches PATH. `output` gets what the process prints, during the calls below.
  static absl::StatusOr<std::unique_ptr<ScriptProcess>> Start(const std::string& python,
                                                              Output output);
  // Gives it time to flush its files.
  ~ScriptProcess();

  // Sends a line, and waits for one. After a failure the process is gone, and the message says how
  // it ended and where its Python code was. DeadlineExceeded means that it hung.
  absl::StatusOr<std::string> Exchange(const std::string& line, Deadline deadline);
  // Between exchanges, passes on what has been printed. Fails if the process has ended.
  absl::Status Check();

 private:
  explicit ScriptProcess(Output output) : output_(std::move(output)) {}

  absl::Status Spawn(const std::string& python);
  void Drain();
  bool HasEnded() const;
  absl::Status End(std::chrono::milliseconds patience);

  const Output output_;
  pid_t pid_ = 0;
  FileDescriptor channel_;
  std::array<FileDescriptor, 3> pipes_;  // stdout, stderr, and the stacks at a crash
  std::string crash_;
};

}  // namespace startrail::viewer
