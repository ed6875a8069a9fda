// The -o argument of a command that writes a file.
#pragma once

#include <unistd.h>

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include "absl/status/status.h"
#include "proto/container/part_names.h"
#include "tools/command/command.h"
#include "tools/command/interruption.h"
#include "tools/command/progress.h"
#include "tools/output/output_file.h"

namespace startrail {

// `run` writes an operation's output once for each JVM, and two operations may name one file.
inline std::string UnusedName(const std::string& path) {
  static std::mutex mutex;
  static std::map<std::filesystem::path, int> uses;
  std::error_code error;
  if (path == "-" || std::filesystem::is_other(path, error)) return path;
  const std::lock_guard lock(mutex);
  const int use = ++uses[std::filesystem::weakly_canonical(std::filesystem::absolute(path), error)];
  if (use == 1) return path;
  std::string name = InsertBeforeExtension(path, "-" + std::to_string(use));
  Warn("this command writes " + path + " already, so its next output goes to " + name);
  return name;
}

// The file is for its owner only, and never replaces an input, a trace or a database.
class OutputArgument {
 public:
  void Declare(Arguments& arguments, const char* help = "The file to write, or - for stdout",
               const char* name = "-o,--output") {
    arguments.Add(name, path_, help);
  }

  bool empty() const { return path_.empty(); }
  absl::Status Resolve() const {
    if (!path_.empty()) return absl::OkStatus();
    return absl::InvalidArgumentError("export needs -o FILE, or as an operation its option output");
  }

  // Gives the exit code. Comes before the inputs are opened, so that a wrong path does not cost a
  // trace that can be read only once.
  int Open(const std::vector<std::string>& inputs, bool binary) {
    if (const absl::Status status = Resolve(); !status.ok()) return FailUsage(status);
    if (path_ == "-" && binary && isatty(STDOUT_FILENO) != 0) {
      return FailUsage("the output is binary, and stdout is a terminal");
    }
    const std::string path = UnusedName(path_);
    if (const absl::Status status = CheckReplaceable(path, inputs); !status.ok())
      return FailUsage(status);
    absl::StatusOr<std::unique_ptr<OutputFile>> file = OutputFile::Create(path);
    if (!file.ok()) return Fail(file.status());
    file_ = *std::move(file);
    temporary_.emplace(file_->temporary());
    std::error_code error;
    if (path == "-" && !std::filesystem::is_regular_file("/dev/stdout", error)) ForbidProgress();
    return kExitOk;
  }

  OutputFile& file() { return *file_; }
  // Commits the file if `status` is fine. A pipe's reader that has seen enough is no failure.
  absl::Status Close(absl::Status status) {
    if (status.ok()) status = file_->Commit();
    return file_->reader_left() ? absl::OkStatus() : status;
  }

 private:
  std::string path_;
  std::unique_ptr<OutputFile> file_;
  std::optional<RemovedOnInterruption> temporary_;
};

}  // namespace startrail
