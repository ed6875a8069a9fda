#include "agent/sinks/trace_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <map>
#include <thread>
#include <vector>

#include "proto/container/part_names.h"
#include "proto/container/trace_input.h"

namespace startrail {
namespace {

constexpr mode_t kOwnerOnly = S_IRUSR | S_IWUSR;
constexpr int kFolderLockTries = 200;
constexpr std::chrono::milliseconds kFolderLockPause(5);

// Makes processes that start together take turns. Someone else may hold the lock for their own
// reasons, so the wait is short, and the lock on the file itself has the last word.
FileDescriptor LockFolder(const std::string& path) {
  const std::string name = path.substr(0, path.rfind('/') + 1);
  FileDescriptor folder(open(name.empty() ? "." : name.c_str(), O_RDONLY | O_CLOEXEC));
  for (int i = 0; i < kFolderLockTries && !LockForWriting(folder); ++i) {
    std::this_thread::sleep_for(kFolderLockPause);
  }
  return folder;
}

bool IsBeingWritten(const std::string& path) {
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  if (!file.valid()) return false;
  if (flock(file.get(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK) return true;
  struct flock lock {};
  lock.l_type = F_RDLCK;
  return fcntl(file.get(), F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

absl::Status FileInUse(const std::string& path) {
  return absl::AlreadyExistsError("another process is writing " + path);
}

absl::Status NotOurs(const std::string& path, const char* what) {
  return absl::FailedPreconditionError("will not replace " + path + ": it is not " + what +
                                       "; remove it or choose another name");
}

absl::StatusOr<std::vector<std::string>> FindOldParts(const std::string& path, bool split) {
  const std::map<uint64_t, std::string> listed = ListParts(path);
  std::vector<std::string> parts;
  for (const auto& [number, part_path] : listed) {
    const FileIdentity identity = IdentifyFile(part_path);
    if (identity.is_trace && (!identity.trace_id || identity.part != 0)) {
      if (IsBeingWritten(part_path)) return FileInUse(path);
      parts.push_back(part_path);
    } else if (split && access(part_path.c_str(), F_OK) == 0) {
      return NotOurs(part_path, "a part of a Startrail trace");
    }
  }
  // A live writer locks only its newest part, and may have moved on meanwhile.
  if (ListParts(path) != listed) return FileInUse(path);
  return parts;
}

absl::StatusOr<FileDescriptor> OpenEmptied(const std::string& path) {
  FileDescriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, kOwnerOnly));
  if (!file.valid()) return SystemError("cannot create " + path);
  if (!LockForWriting(file)) return FileInUse(path);
  if (ftruncate(file.get(), 0) != 0) return SystemError("cannot replace " + path);
  fchmod(file.get(), kOwnerOnly);
  return file;
}

}  // namespace

absl::StatusOr<FileDescriptor> ClaimTraceFile(const std::string& path, bool split) {
  const std::string target = FollowLinks(path);
  const FileDescriptor turn = LockFolder(target);
  if (IsBeingWritten(path)) return FileInUse(path);
  struct stat status {};
  if (stat(path.c_str(), &status) == 0 && status.st_size > 0 && !IdentifyFile(path).is_trace) {
    return NotOurs(path, "a Startrail trace");
  }
  const absl::StatusOr<std::vector<std::string>> old_parts = FindOldParts(target, split);
  if (!old_parts.ok()) return old_parts.status();
  // Nothing is removed until the new file is certain.
  const std::string first = split ? PartPath(target, 1) : path;
  absl::StatusOr<FileDescriptor> file = OpenEmptied(first);
  if (!file.ok()) return file;
  for (const std::string& part : *old_parts) {
    if (part != first) unlink(part.c_str());
  }
  if (split) unlink(target.c_str());
  return file;
}

absl::StatusOr<FileDescriptor> CreatePart(const std::string& path) {
  FileDescriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kOwnerOnly));
  if (!file.valid()) return SystemError("cannot create " + path);
  // Waits out a process that is only looking at whether the part is locked.
  flock(file.get(), LOCK_EX);
  return file;
}

bool LockInherited(int descriptor) {
  struct stat status {};
  if (fstat(descriptor, &status) == 0 && S_ISCHR(status.st_mode)) return true;
  struct flock lock {};
  lock.l_type = F_WRLCK;
  return fcntl(descriptor, F_SETLK, &lock) == 0 || (errno != EAGAIN && errno != EACCES);
}

bool LockForWriting(const FileDescriptor& file) {
  // Some file systems have no locks, which is no reason to refuse them.
  return flock(file.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

}  // namespace startrail
