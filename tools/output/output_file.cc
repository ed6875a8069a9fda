#include "tools/output/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <random>

#include "base/files.h"
#include "proto/container/part_names.h"
#include "proto/container/trace_input.h"

namespace startrail {
namespace {

// From SQLite's file format.
constexpr std::string_view kSqliteMagic("SQLite format 3\0", 16);
constexpr size_t kSqliteHeaderBytes = 100;
constexpr size_t kChangeCounterOffset = 24;
constexpr size_t kApplicationIdOffset = 68;

uint32_t BigEndianAt(std::string_view bytes, size_t offset) {
  uint32_t value = 0;
  for (const char byte : bytes.substr(offset, 4)) value = value << 8 | static_cast<uint8_t>(byte);
  return value;
}

absl::Status Refuse(const std::string& path, const std::string& what) {
  return absl::FailedPreconditionError("the output would replace " + what + " " + path +
                                       "; choose another name");
}

}  // namespace

absl::Status CheckReplaceable(const std::string& path, const std::vector<std::string>& inputs) {
  std::error_code error;
  if (path == "-" || std::filesystem::is_other(path, error)) return absl::OkStatus();
  if (!std::filesystem::is_regular_file(path, error)) {
    // A file of that name would hide the parts.
    const bool is_split = std::ranges::any_of(ListParts(FollowLinks(path)), [](const auto& part) {
      return IdentifyFile(part.second).part != 0;
    });
    return is_split ? Refuse(path, "the split trace") : absl::OkStatus();
  }
  // An empty file passes for a trace that was cut, but is more likely mktemp's.
  if (IdentifyFile(path).is_trace && !std::filesystem::is_empty(path, error)) {
    return Refuse(path, "the trace");
  }
  for (const std::string& input : inputs) {
    if (std::filesystem::equivalent(input == "-" ? "/dev/stdin" : input, path, error)) {
      return Refuse(path, "the input");
    }
  }
  absl::StatusOr<std::string> start = ReadFile(path, kSqliteHeaderBytes);
  if (!start.ok()) return Refuse(path, "the unreadable file");
  std::string& header = *start;
  header.resize(kSqliteHeaderBytes);
  const bool is_fresh_export = BigEndianAt(header, kApplicationIdOffset) == kSqliteExportId &&
                               BigEndianAt(header, kChangeCounterOffset) == 1;
  if (header.starts_with(kSqliteMagic) && !is_fresh_export) return Refuse(path, "the database");
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<OutputFile>> OutputFile::Create(const std::string& path,
                                                               Readers readers) {
  std::unique_ptr<OutputFile> file(new OutputFile(path));
  struct stat existing {};
  if (path == "-") {
    file->descriptor_ = FileDescriptor(dup(STDOUT_FILENO));
  } else if (stat(path.c_str(), &existing) == 0 ? !S_ISREG(existing.st_mode) : errno != ENOENT) {
    file->descriptor_ = FileDescriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  } else {
    file->OpenBeside(path, readers);
  }
  file->Check(file->descriptor_.valid());
  if (!file->ok()) return file->status_;
  return file;
}

void OutputFile::OpenBeside(const std::string& path, Readers readers) {
  const std::filesystem::path target = FollowLinks(path);
  target_ = target;
  const std::filesystem::path folder = target.has_parent_path() ? target.parent_path() : ".";
  // A file without a name leaves nothing behind even after a kill. Not all file systems have them.
  const mode_t mode = readers == Readers::kOwnerOnly ? S_IRUSR | S_IWUSR : DEFFILEMODE;
  descriptor_ = FileDescriptor(open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
  if (descriptor_.valid()) return;
  const std::string name = folder / (".startrail-" + std::to_string(std::random_device()()));
  descriptor_ = FileDescriptor(open(name.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode));
  if (descriptor_.valid()) temporary_ = name;
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::Check(bool succeeded) {
  const int error = errno;
  if (succeeded || !ok()) return;
  status_ = absl::ErrnoToStatus(error, "cannot write " + (name_ == "-" ? "the output" : name_));
  reader_left_ = error == EPIPE;
}

void OutputFile::Write(std::string_view bytes) {
  if (ok()) Check(WriteAll(descriptor_.get(), bytes));
}

absl::Status OutputFile::Commit() {
  if (ok() && !target_.empty() && temporary_.empty()) {
    const std::string self = "/proc/self/fd/" + std::to_string(descriptor_.get());
    const std::string name =
        std::filesystem::path(target_).replace_filename(".startrail-" + std::to_string(getpid()));
    Check(linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0);
    if (ok()) temporary_ = name;
  }
  Check(close(descriptor_.Release()) == 0);
  // Only now, as a trace may have appeared there meanwhile.
  if (ok() && !target_.empty()) status_ = CheckReplaceable(name_);
  if (ok() && !target_.empty()) Check(std::rename(temporary_.c_str(), target_.c_str()) == 0);
  if (ok()) temporary_.clear();
  return status_;
}

}  // namespace startrail
