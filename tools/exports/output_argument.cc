#include "tools/exports/output_argument.h"

#include <unistd.h>

#include <filesystem>
#include <system_error>

#include "proto/trace_input.h"
#include "tools/cli/progress.h"

namespace startrail {

int OutputArgument::Open(const std::string& trace, bool binary, OutputFile::Readers readers) {
  if (const absl::Status status = Resolve(); !status.ok())
    return FailUsage(std::string(status.message()));
  if (path_ == "-" && binary && isatty(STDOUT_FILENO) != 0) {
    return FailUsage("the export is binary, and stdout is a terminal");
  }
  // That may be another part of the same trace, or the arguments may be the wrong way round.
  std::error_code error;
  if (path_ != "-" &&
      (std::filesystem::equivalent(trace, path_, error) || IdentifyFile(path_).trace_id)) {
    return FailUsage("the export would replace the trace " + path_);
  }
  absl::StatusOr<std::unique_ptr<OutputFile>> file = OutputFile::Create(path_, readers);
  if (!file.ok()) return Fail(file.status());
  file_ = *std::move(file);
  temporary_.emplace(file_->temporary());
  if (path_ == "-" && !std::filesystem::is_regular_file("/dev/stdout", error)) ForbidProgress();
  return kExitOk;
}

absl::Status OutputArgument::Close(absl::Status status) {
  if (status.ok()) status = file_->Commit();
  return file_->reader_left() ? absl::OkStatus() : status;
}

}  // namespace startrail
