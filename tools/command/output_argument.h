// The -o argument of a command that writes a file.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tools/command/command.h"
#include "tools/command/interruption.h"
#include "tools/output/output_file.h"

namespace startrail {

// The file is for its owner only, and never replaces an input, a trace or a database.
class OutputArgument {
 public:
  void Declare(Arguments& arguments, const char* help = "The file to write, or - for stdout") {
    arguments.Add("-o,--output", path_, help);
  }

  bool empty() const { return path_.empty(); }
  absl::Status Resolve() const {
    if (!path_.empty()) return absl::OkStatus();
    return absl::InvalidArgumentError("export needs -o FILE, or as an operation its option output");
  }

  // Gives the exit code. Comes before the inputs are opened, so that a wrong path does not cost a
  // trace that can be read only once.
  int Open(const std::vector<std::string>& inputs, bool binary);
  OutputFile& file() { return *file_; }
  // Commits the file if `status` is fine. A pipe's reader that has seen enough is no failure.
  absl::Status Close(absl::Status status);

 private:
  std::string path_;
  std::unique_ptr<OutputFile> file_;
  std::optional<RemovedOnInterruption> temporary_;
};

}  // namespace startrail
