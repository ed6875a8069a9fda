#include "tools/command/output_argument.h"

#include <unistd.h>

#include <filesystem>
#include <map>
#include <mutex>
#include <system_error>

#include "proto/container/part_names.h"
#include "tools/command/progress.h"

namespace startrail {
namespace {

// `run` writes an operation's output once for each JVM, and two operations may name one file.
std::string UnusedName(const std::string& path) {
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

}  // namespace

int OutputArgument::Open(const std::vector<std::string>& inputs, bool binary) {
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

absl::Status OutputArgument::Close(absl::Status status) {
  if (status.ok()) status = file_->Commit();
  return file_->reader_left() ? absl::OkStatus() : status;
}

}  // namespace startrail
