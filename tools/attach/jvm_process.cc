#include "tools/attach/jvm_process.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <thread>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/files.h"
#include "base/sockets.h"

namespace startrail {
namespace {

constexpr std::chrono::seconds kStartWait(5);
constexpr std::chrono::seconds kListenerWait(10);
constexpr std::chrono::milliseconds kPollInterval(10);
// Until the JVM has started this thread it is not ready, though it may catch signals.
constexpr std::string_view kLastThread = "Service Thread";

std::string TextOf(const std::string& path) { return ReadFile(path).value_or(""); }

// The values on one line of /proc/PID/status; at least one, which is empty if there is no line.
std::vector<std::string> StatusLine(const std::string& proc, const std::string& key) {
  const std::string status = TextOf(proc + "/status");
  const size_t line = status.find("\n" + key + ":\t");
  if (line == std::string::npos) return {""};
  const size_t start = line + key.size() + 3;
  return absl::StrSplit(status.substr(start, status.find('\n', start) - start), '\t');
}

bool HasThread(const std::string& proc, std::string_view name) {
  return std::ranges::any_of(ListFolder(proc + "/task"), [&](const std::string& task) {
    return TextOf(proc + "/task/" + task + "/comm").starts_with(name);
  });
}

// std::filesystem::equivalent refuses some kinds of file.
bool IsSameFile(const std::string& path, const std::string& other_path) {
  struct stat one {};
  struct stat other {};
  return stat(path.c_str(), &one) == 0 && stat(other_path.c_str(), &other) == 0 &&
         one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

// Polls, as the JVM gives no notice of what is waited for here.
template <typename Condition>
bool WaitFor(std::chrono::seconds limit, Condition condition) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(kPollInterval);
  }
  return true;
}

// Invalid unless `pid` listens at the path: a killed JVM leaves its socket, and anyone can make
// one.
FileDescriptor ConnectTo(pid_t pid, const std::string& path) {
  absl::StatusOr<FileDescriptor> connection = ConnectToPath(path, SOCK_STREAM);
  const std::optional<ucred> peer = connection.ok() ? PeerOf(*connection) : std::nullopt;
  return peer && peer->pid == pid ? *std::move(connection) : FileDescriptor();
}

// The JVM's counter sun.rt.jvmCapabilities starts with 0 if it takes no attach.
bool CountersRefuseAttach(const std::string& temporary_folder, const std::string& own_pid) {
  constexpr std::string_view kCounter = "sun.rt.jvmCapabilities";
  for (const std::string& folder : ListFolder(temporary_folder)) {
    if (!folder.starts_with("hsperfdata_")) continue;
    const auto path = std::filesystem::path(temporary_folder) / folder / own_pid;
    if (std::error_code ignored; !is_regular_file(path, ignored)) continue;
    const std::string counters = TextOf(path);
    const size_t name = counters.find(kCounter);
    const size_t value = counters.find_first_of("01", name);
    if (value != std::string::npos) return counters[value] == '0';
  }
  return false;
}

}  // namespace

absl::StatusOr<JvmProcess> JvmProcess::Find(uint64_t pid) {
  JvmProcess jvm;
  jvm.proc_ = absl::StrCat("/proc/", pid);
  jvm.name_ = absl::StrCat("process ", pid);
  const std::string process = StatusLine(jvm.proc_, "Tgid").front();
  if (!absl::SimpleAtoi(process, &jvm.pid_)) return absl::NotFoundError("there is no " + jvm.name_);
  if (process != std::to_string(pid)) {
    return absl::InvalidArgumentError(absl::StrCat(pid, " is a thread of process ", process));
  }
  // The last of each line's ids is the one that files are accessed with.
  if (!absl::SimpleAtoi(StatusLine(jvm.proc_, "Uid").back(), &jvm.user_) ||
      !absl::SimpleAtoi(StatusLine(jvm.proc_, "Gid").back(), &jvm.group_) ||
      (geteuid() != 0 && geteuid() != jvm.user_)) {
    return absl::PermissionDeniedError(jvm.name_ +
                                       " belongs to another user; run this as that user");
  }
  const auto has_jvm = [&] { return absl::StrContains(TextOf(jvm.proc_ + "/maps"), "/libjvm.so"); };
  // The launcher may have been started a moment ago.
  const bool is_launcher = TextOf(jvm.proc_ + "/comm") == "java\n";
  if (!WaitFor(is_launcher ? kStartWait : std::chrono::seconds(0), has_jvm)) {
    return absl::FailedPreconditionError(jvm.name_ + (TextOf(jvm.proc_ + "/maps").empty()
                                                          ? " has ended, or may not be inspected"
                                                          : " is not a HotSpot JVM"));
  }
  jvm.own_pid_ = StatusLine(jvm.proc_, "NSpid").back();
  if (jvm.own_pid_.empty()) jvm.own_pid_ = process;
  return jvm;
}

void JvmProcess::GiveAway(const std::string& path) const {
  // If this fails, the JVM says that it cannot use the file.
  [[maybe_unused]] const bool given = geteuid() == 0 && lchown(path.c_str(), user_, group_) == 0;
}

void JvmProcess::GiveAway(const FileDescriptor& file) const {
  [[maybe_unused]] const bool given = geteuid() == 0 && fchown(file.get(), user_, group_) == 0;
}

std::string JvmProcess::WorkingFolder() const {
  std::error_code ignored;
  return std::filesystem::read_symlink(proc_ + "/cwd", ignored);
}

bool JvmProcess::SharesNamespace(const std::string& kind) const {
  return IsSameFile("/proc/self/ns/" + kind, proc_ + "/ns/" + kind);
}

bool JvmProcess::Sees(const std::string& path) const { return IsSameFile(path, root() + path); }

std::optional<std::string> JvmProcess::PathOfLoaded(const std::string& name) const {
  const std::string maps = TextOf(proc_ + "/maps");
  const size_t found = maps.find("/" + name);
  if (found == std::string::npos) return std::nullopt;
  const size_t start = maps.find('/', maps.rfind('\n', found) + 1);
  return maps.substr(start, found - start) + "/" + name;
}

std::string JvmProcess::SocketPath() const { return TemporaryFolder() + "/.java_pid" + own_pid_; }

// SIGQUIT kills a process that does not catch it, and makes a JVM that takes no attach print its
// threads on the program's stdout.
absl::Status JvmProcess::CheckSignalIsSafe() const {
  if (absl::StrContains(TextOf(proc_ + "/cmdline") + TextOf(proc_ + "/environ"),
                        "-XX:+DisableAttachMechanism") ||
      CountersRefuseAttach(TemporaryFolder(), own_pid_)) {
    return absl::FailedPreconditionError(name_ + " runs with -XX:+DisableAttachMechanism");
  }
  uint64_t caught = 0;
  if (!HasThread(proc_, kLastThread) || !HasThread(proc_, "Signal Dispatch") ||
      !absl::SimpleHexAtoi(StatusLine(proc_, "SigCgt").front(), &caught) ||
      (caught >> (SIGQUIT - 1) & 1) == 0) {
    return absl::FailedPreconditionError(name_ +
                                         " has no running JVM that could be asked to attach");
  }
  return absl::OkStatus();
}

// On SIGQUIT the JVM looks for this file, and if it is there starts to listen.
absl::Status JvmProcess::StartListener() const {
  if (absl::Status status = CheckSignalIsSafe(); !status.ok()) return status;
  const std::string trigger = TemporaryFolder() + "/.attach_pid" + own_pid_;
  const int file = open(trigger.c_str(), O_CREAT | O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC,
                        S_IRUSR | S_IWUSR);
  if (const int error = errno; file < 0)
    return absl::ErrnoToStatus(error, "cannot make " + trigger);
  close(file);
  const absl::Cleanup remove_trigger = [&] { unlink(trigger.c_str()); };
  unlink(SocketPath().c_str());
  if (kill(pid_, SIGQUIT) != 0) return absl::ErrnoToStatus(errno, "cannot signal the JVM");
  if (WaitFor(kListenerWait, [&] { return access(SocketPath().c_str(), F_OK) == 0; })) {
    return absl::OkStatus();
  }
  return absl::DeadlineExceededError(
      absl::StrCat(name_, " did not answer in ", kListenerWait.count(), " seconds"));
}

absl::StatusOr<FileDescriptor> JvmProcess::Connect() const {
  if (StatusLine(proc_, "State").front().starts_with('T')) {
    return absl::FailedPreconditionError(name_ + " is stopped");
  }
  WaitFor(kStartWait, [&] { return HasThread(proc_, kLastThread); });
  // Of two commands that signal at once, the second would get a thread dump.
  const FileDescriptor lock(open(proc_.c_str(), O_RDONLY | O_CLOEXEC));
  WaitFor(kListenerWait, [&] { return flock(lock.get(), LOCK_EX | LOCK_NB) == 0; });
  FileDescriptor connection = ConnectTo(pid_, SocketPath());
  if (connection.valid()) return connection;
  if (absl::Status status = StartListener(); !status.ok()) return status;
  connection = ConnectTo(pid_, SocketPath());
  if (connection.valid()) return connection;
  return absl::UnavailableError("cannot connect to " + name_);
}

absl::StatusOr<CommandChannel> JvmProcess::ConnectToWindow() const {
  if (StatusLine(proc_, "State").front().starts_with('T')) {
    return absl::FailedPreconditionError(name_ + " is stopped");
  }
  // The agent listens before the JVM has started.
  WaitFor(kStartWait, [&] { return HasThread(proc_, kLastThread); });
  absl::StatusOr<CommandChannel> channel =
      CommandChannel::Connect(TemporaryFolder() + "/" + ControlSocketName(own_pid_));
  const std::optional<ucred> peer = channel.ok() ? PeerOf(channel->socket()) : std::nullopt;
  if (peer && peer->pid == pid_) return channel;
  return absl::FailedPreconditionError(
      name_ +
      " has no manual window; start it with the agent option during=manual, or with a spec that "
      "has: window { start: manual; }");
}

absl::Status JvmProcess::LoadAgent(const std::string& library, const std::string& options) const {
  const absl::StatusOr<FileDescriptor> connection = Connect();
  if (!connection.ok()) return connection.status();
  // The protocol's version, a command and three arguments, each ended by NUL.
  std::string request;
  for (const char* part : {"1", "load", library.c_str(), "true", options.c_str()}) {
    request.append(part).push_back('\0');
  }
  send(connection->get(), request.data(), request.size(), MSG_NOSIGNAL);
  std::string reply;
  std::array<char, 4096> buffer{};
  for (ssize_t size = 0; (size = read(connection->get(), buffer.data(), buffer.size())) > 0;) {
    reply.append(buffer.data(), size);
  }
  if (reply.starts_with("0\nreturn code: 0\n")) return absl::OkStatus();
  std::string reason(absl::StripAsciiWhitespace(reply.substr(reply.find('\n') + 1)));
  std::replace(reason.begin(), reason.end(), '\n', ' ');
  return absl::UnavailableError(absl::StrCat(
      name_, " did not load the agent: ", reason.empty() ? "it closed the connection" : reason));
}

}  // namespace startrail
