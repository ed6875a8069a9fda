#include "agent/sinks/destination.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <ctime>
#include <filesystem>
#include <string_view>
#include <thread>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "agent/sinks/inherited_stream.h"
#include "agent/sinks/message.h"
#include "agent/sinks/trace_file.h"
#include "base/sockets.h"
#include "proto/container/part_names.h"
#include "proto/container/trace_input.h"
#include "proto/control/trace_list.h"

namespace startrail {
namespace {

constexpr std::string_view kDescriptorPrefix = "fd:";
constexpr std::chrono::seconds kConnectPatience(2);
constexpr std::chrono::milliseconds kFifoPause(10);
constexpr int kFifoTriesBeforeMessage = 500;
constexpr int kMaxOwnNames = 100;

// Each function here fails with AlreadyExists if, and only if, another process uses the place.
absl::Status InUse(const std::string& name) {
  return absl::AlreadyExistsError("another process is using " + name);
}

// A path that means something else in every process.
bool NamesOwnDescriptor(const std::string& path) {
  return path.starts_with("/dev/std") || path.starts_with("/dev/fd/") ||
         path.starts_with("/proc/self/fd/");
}

absl::StatusOr<Destination> OpenInherited(const std::string& name) {
  int number = 0;
  if (!absl::SimpleAtoi(name.substr(kDescriptorPrefix.size()), &number) || number < 0) {
    return absl::InvalidArgumentError(name + ": expected fd:N, with the number of a descriptor");
  }
  const int mode = fcntl(number, F_GETFL);
  const bool writable = mode >= 0 && (mode & O_ACCMODE) != O_RDONLY;
  const bool standard = number <= STDERR_FILENO;
  // In a child the number usually means something else, unless it was passed on deliberately.
  const bool passed_on = writable && !standard && (fcntl(number, F_GETFD) & FD_CLOEXEC) == 0;
  if (!passed_on && IsUsedByAncestor(name)) return InUse(name);
  if (!writable) {
    return absl::FailedPreconditionError("cannot write the trace to " + name + ": it is not open" +
                                         (mode >= 0 ? " for writing" : ""));
  }
  if (!LockInherited(number)) return InUse(name);
  FileDescriptor descriptor(standard ? fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : number);
  if (fcntl(descriptor.get(), F_SETFD, FD_CLOEXEC) != 0) return SystemError("cannot use " + name);
  return Destination{std::move(descriptor), name, "", MarkAsUsed(name)};
}

absl::StatusOr<Destination> OpenSocket(const std::string& address, const OutputOptions& options) {
  // That of `run` lies beside its list, and takes many traces at once.
  const std::string& list = options.trace_list;
  const bool is_shared =
      !list.empty() && address.starts_with("unix:" + list.substr(0, list.rfind('/') + 1));
  if (!is_shared && IsUsedByAncestor(address)) return InUse(address);
  absl::StatusOr<FileDescriptor> socket = Connect(address, kConnectPatience);
  if (!socket.ok()) return socket.status();
  return Destination{*std::move(socket), address, "", MarkAsUsed(address)};
}

absl::StatusOr<Destination> OpenFifo(const std::string& path, const struct stat& status,
                                     bool was_used) {
  const std::string identity = absl::StrCat("fifo ", status.st_dev, " ", status.st_ino);
  if (IsUsedByAncestor(identity)) return InUse(path);
  for (int tries = 1;; ++tries) {
    FileDescriptor fifo(open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NONBLOCK));
    if (fifo.valid()) {
      if (!LockForWriting(fifo)) return InUse(path);
      return Destination{std::move(fifo), path, "", MarkAsUsed(identity)};
    }
    if (errno != ENXIO) return SystemError("cannot open " + path);
    if (was_used && tries * kFifoPause > kConnectPatience) return InUse(path);
    if (tries == kFifoTriesBeforeMessage) PrintMessage("waiting for a reader of " + path);
    std::this_thread::sleep_for(kFifoPause);
  }
}

absl::StatusOr<Destination> OpenFile(const std::string& path, bool split) {
  absl::StatusOr<FileDescriptor> file = ClaimTraceFile(path, split);
  if (!file.ok()) return file.status();
  if (!split) return Destination{*std::move(file), path};
  const std::string split_path = FollowLinks(path);
  return Destination{*std::move(file), PartPath(split_path, 1), split_path};
}

absl::Status CannotSplit(const std::string& name) {
  return absl::InvalidArgumentError("split= needs a regular file, which " + name + " is not");
}

absl::StatusOr<Destination> OpenPath(const std::string& path, const OutputOptions& options,
                                     bool was_used = false) {
  const bool split = options.split_bytes != 0;
  if (options.make_fifo && !split && mkfifo(path.c_str(), S_IRUSR | S_IWUSR) != 0 &&
      errno != EEXIST) {
    return SystemError("cannot make the FIFO " + path);
  }
  struct stat status {};
  const bool exists = stat(path.c_str(), &status) == 0;
  if (exists && S_ISDIR(status.st_mode)) return SystemError("cannot create " + path, EISDIR);
  if (exists && S_ISSOCK(status.st_mode)) {
    return absl::InvalidArgumentError(path + " is a socket; write it as unix:PATH or fd:N");
  }
  if (!exists || S_ISREG(status.st_mode)) {
    if (!options.make_fifo) return OpenFile(path, split);
    if (split) return CannotSplit("a FIFO");
    return absl::FailedPreconditionError("cannot make the FIFO " + path + ": a file is there");
  }
  if (split) return CannotSplit(path);
  if (S_ISFIFO(status.st_mode)) return OpenFifo(path, status, was_used);
  FileDescriptor device(open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY));
  if (!device.valid()) return SystemError("cannot open " + path);
  return Destination{std::move(device), path};
}

bool HoldsTrace(const std::string& path) {
  return IdentifyFile(path).is_trace || !ListParts(FollowLinks(path)).empty();
}

bool IsStream(const std::string& name) {
  return name.starts_with(kDescriptorPrefix) || IsSocketAddress(name) || NamesOwnDescriptor(name);
}

absl::StatusOr<Destination> OpenAsNamed(const std::string& name, const OutputOptions& options) {
  if (!IsStream(name)) return OpenPath(name, options);
  if (options.split_bytes != 0) return CannotSplit(name);
  if (name.starts_with(kDescriptorPrefix)) return OpenInherited(name);
  if (IsSocketAddress(name)) return OpenSocket(name, options);
  if (IsUsedByAncestor(name)) return InUse(name);
  absl::StatusOr<Destination> destination = OpenPath(name, options);
  if (destination.ok()) destination->mark = MarkAsUsed(name);
  return destination;
}

// An earlier JVM of the same `run` may have used the place. A reader that comes back gets this
// trace too.
absl::StatusOr<Destination> OpenAfterOthers(const std::string& name, const OutputOptions& options) {
  if (!IsStream(name)) {
    return HoldsTrace(name) ? InUse(name) : OpenPath(name, options, /*was_used=*/true);
  }
  if (!IsSocketAddress(name)) return InUse(name);
  absl::StatusOr<Destination> socket = OpenSocket(name, options);
  return socket.ok() ? std::move(socket) : InUse(name);
}

}  // namespace

std::string ExpandPlaceholders(const std::string& pattern) {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  std::array<char, 32> time{};
  std::strftime(time.data(), time.size(), "%Y-%m-%d_%H-%M-%S", localtime_r(&now, &local));
  return absl::StrReplaceAll(pattern,
                             {{"%p", std::to_string(getpid())}, {"%t", time.data()}, {"%%", "%"}});
}

absl::StatusOr<Destination> OpenDestination(const OutputOptions& options) {
  const std::string name = ExpandPlaceholders(options.destination);
  if (name.empty()) return absl::InvalidArgumentError("out= needs a path or an address");
  TraceList list(options.trace_list);
  // Only the first JVM of a `run` can be sure that a trace is an old one.
  const bool is_first = options.trace_list.empty() || (list.is_open() && list.empty());
  absl::StatusOr<Destination> destination =
      is_first ? OpenAsNamed(name, options) : OpenAfterOthers(name, options);
  // Process ids repeat across containers that share a folder, hence the further names.
  for (int i = 1; i <= kMaxOwnNames && absl::IsAlreadyExists(destination.status()); ++i) {
    const std::string suffix = absl::StrCat("-", getpid(), i == 1 ? "" : absl::StrCat("-", i));
    const std::string own_name = InsertBeforeExtension(
        IsStream(name) ? std::filesystem::absolute("startrail.trail").string() : name, suffix);
    destination = !is_first && HoldsTrace(own_name) ? InUse(own_name)
                                                    : OpenFile(own_name, options.split_bytes != 0);
    if (destination.ok() && !list.is_open()) {
      PrintMessage(absl::StrCat(is_first ? "another process is using " + name
                                         : "startrail run has ended or is out of reach",
                                ", so this trace goes to ", destination->name));
    }
  }
  if (destination.ok() && list.is_open() &&
      !list.Add(destination->split_path.empty() ? destination->name : destination->split_path)) {
    return SystemError("cannot write " + options.trace_list);
  }
  return destination;
}

}  // namespace startrail
