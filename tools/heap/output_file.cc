#include "tools/heap/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <random>

#include "proto/container/part_names.h"
#include "tools/heap/output_guard.h"

namespace startrail {

absl::StatusOr<std::unique_ptr<OutputFile>> OutputFile::Create(const std::string& path,
                                                               Readers readers) {
  std::unique_ptr<OutputFile> file(new OutputFile(path));
  struct stat existing {};
  if (path == "-") {
    file->descriptor_ = dup(STDOUT_FILENO);
  } else if (stat(path.c_str(), &existing) == 0 ? !S_ISREG(existing.st_mode) : errno != ENOENT) {
    file->descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    file->OpenBeside(path, readers);
  }
  file->Check(file->descriptor_ >= 0);
  if (!file->ok()) return file->status_;
  return file;
}

void OutputFile::OpenBeside(const std::string& path, Readers readers) {
  const std::filesystem::path target = FollowLinks(path);
  target_ = target;
  const std::filesystem::path folder = target.has_parent_path() ? target.parent_path() : ".";
  // A file without a name leaves nothing behind even after a kill. Not all file systems have them.
  const mode_t mode = readers == Readers::kOwnerOnly ? S_IRUSR | S_IWUSR : DEFFILEMODE;
  descriptor_ = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
  if (descriptor_ >= 0) return;
  const std::string name = folder / (".startrail-" + std::to_string(std::random_device()()));
  descriptor_ = open(name.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
  if (descriptor_ >= 0) temporary_ = name;
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::Check(bool succeeded) {
  const int error = errno;
  if (succeeded || !ok()) return;
  status_ = absl::ErrnoToStatus(error, "cannot write " + (name_ == "-" ? "the output" : name_));
  reader_left_ = error == EPIPE;
}

void OutputFile::Write(std::string_view bytes) {
  while (ok() && !bytes.empty()) {
    const ssize_t count = write(descriptor_, bytes.data(), bytes.size());
    Check(count >= 0 || errno == EINTR);
    if (count > 0) bytes.remove_prefix(count);
  }
}

absl::Status OutputFile::Commit() {
  if (ok() && !target_.empty() && temporary_.empty()) {
    const std::string self = "/proc/self/fd/" + std::to_string(descriptor_);
    const std::string name =
        std::filesystem::path(target_).replace_filename(".startrail-" + std::to_string(getpid()));
    Check(linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0);
    if (ok()) temporary_ = name;
  }
  Check(close(descriptor_) == 0);
  descriptor_ = -1;
  // Only now, as a trace may have appeared there meanwhile.
  if (ok() && !target_.empty()) status_ = CheckReplaceable(name_);
  if (ok() && !target_.empty()) Check(std::rename(temporary_.c_str(), target_.c_str()) == 0);
  if (ok()) temporary_.clear();
  return status_;
}

}  // namespace startrail
