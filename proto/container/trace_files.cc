#include "proto/container/trace_files.h"

#include <fcntl.h>

#include "absl/strings/str_cat.h"
#include "base/checksum.h"
#include "base/files.h"
#include "base/temporary_file.h"

namespace startrail {
namespace {

FileDescriptor Duplicate(const FileDescriptor& descriptor) {
  return FileDescriptor(fcntl(descriptor.get(), F_DUPFD_CLOEXEC, 0));
}

// All zeros if the file is gone.
struct stat StatusOf(const std::string& name, const FileDescriptor& descriptor) {
  struct stat status {};
  const int error =
      descriptor.valid() ? fstat(descriptor.get(), &status) : stat(name.c_str(), &status);
  return error == 0 ? status : decltype(status){};
}

int64_t NanosOf(timespec time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; }

}  // namespace

TraceFiles::TraceFiles(TraceInput& input, bool save_stream) : split_path_(input.split_path) {
  if (input.by_path) path_ = input.split_path.empty() ? input.sources[0].name : input.split_path;
  for (TraceInput::Source& source : input.sources) {
    source.file = files_.size();
    File& file = files_.emplace_back(
        File{source.name, FileDescriptor(), StatusOf(source.name, source.descriptor)});
    size_ += S_ISREG(file.status.st_mode) ? file.status.st_size : 0;
    if (!source.descriptor.valid()) continue;
    if (S_ISREG(file.status.st_mode) && lseek(source.descriptor.get(), 0, SEEK_CUR) == 0) {
      file.descriptor = Duplicate(source.descriptor);
      continue;
    }
    path_.clear();
    if (save_stream) {
      SaveStream(source, file);
    } else {
      failure_ = absl::FailedPreconditionError(source.name + " can be read only once");
    }
  }
}

void TraceFiles::SaveStream(TraceInput::Source& source, File& file) {
  absl::StatusOr<NamedFile> copy = CreateNamedFile();
  failure_ = copy.status();
  if (!copy.ok()) return;
  unlink(copy->path.c_str());
  copying_ = true;
  file.descriptor = std::move(copy->descriptor);
  file.status.st_size = -1;  // so that it counts as having grown
  source.options.on_read = [to = file.descriptor.get(),
                            error = write_error_](std::string_view bytes) {
    if (*error == 0 && !WriteAll(to, bytes)) *error = errno;
  };
}

std::optional<TraceIdentity> TraceFiles::Identity(uint64_t trace_id) const {
  if (path_.empty()) return std::nullopt;
  std::string facts = absl::StrCat(trace_id);
  // Unlike the time of modification, that of the last change cannot be set back.
  for (const File& file : files_) {
    absl::StrAppend(&facts, " ", file.status.st_ino, " ", file.status.st_size, " ",
                    NanosOf(file.status.st_ctim));
  }
  return TraceIdentity{path_, ChecksumOf(facts)};
}

absl::StatusOr<TraceInput> TraceFiles::OpenAt(const ReadPosition& position) const {
  if (!failure_.ok()) return failure_;
  if (*write_error_ != 0) return SystemError("cannot write a temporary file", *write_error_);
  if (copying_) return absl::FailedPreconditionError(files_[0].name + " has not ended yet");
  if (position.file >= files_.size()) return TraceChanged(files_[0].name);
  TraceInput input;
  input.split_path = split_path_;
  for (size_t i = position.file; i < files_.size(); ++i) {
    const File& file = files_[i];
    const struct stat now = StatusOf(file.name, file.descriptor);
    const bool same =
        now.st_size == file.status.st_size && NanosOf(now.st_mtim) == NanosOf(file.status.st_mtim);
    // The program may still be writing. If it is another run's file, its trace id will tell.
    const bool grown = i + 1 == files_.size() && now.st_size > file.status.st_size;
    if (!same && !grown) return TraceChanged(file.name);
    input.sources.push_back({file.name, Duplicate(file.descriptor), i, {.start = 0}});
  }
  input.sources[0].options.start = position.offset;
  input.sources[0].skipped = position.offset_in_frame;
  return input;
}

absl::Status TraceChanged(const std::string& name) {
  return absl::FailedPreconditionError(name + " has changed since it was first read");
}

}  // namespace startrail
