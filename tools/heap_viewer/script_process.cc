#include "tools/heap_viewer/script_process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <thread>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "tools/heap_viewer/python_files.h"
#include "tools/viewer/queries/json.h"

namespace startrail::viewer {
namespace {

using std::chrono::milliseconds;
using std::chrono::steady_clock;

constexpr size_t kMaxLineBytes = size_t{256} << 20;
constexpr size_t kMaxCrashBytes = 20'000;
constexpr size_t kPipeBytes = size_t{64} << 10;
constexpr milliseconds kStartLimit{30'000};
constexpr milliseconds kEndLimit{3000};
constexpr int kPollMillis = 100;
// The numbers that python/boot.py expects, and one above all of them.
constexpr std::array kPipeNumbers = {STDOUT_FILENO, STDERR_FILENO, 4};
constexpr int kChannelNumber = 3;
constexpr int kSpareNumbers = 5;

std::string HostSources() {
  JsonObject sources;
  for (const auto& [path, text] : PythonFiles()) {
    if (!path.starts_with("heapscript/")) continue;
    const std::string module(path.substr(0, path.rfind('.')));
    sources.Add(absl::StrReplaceAll(module, {{"/__init__", ""}, {"/", "."}}), text);
  }
  return sources.Text();
}

// Of what Python's faulthandler wrote.
std::string ScriptFrames(const std::string& crash) {
  std::string frames;
  for (const absl::string_view line : absl::StrSplit(crash, '\n', absl::SkipEmpty())) {
    if (absl::StartsWith(line, "Timeout (") || absl::StartsWith(line, "Extension modules") ||
        absl::StartsWith(line, "  File \"<heapscript") ||
        absl::StartsWith(line, "  File \"<string>")) {
      continue;
    }
    absl::StrAppend(&frames, line, "\n");
  }
  return frames;
}

}  // namespace

absl::StatusOr<std::unique_ptr<ScriptProcess>> ScriptProcess::Start(const std::string& python,
                                                                    Output output) {
  std::unique_ptr<ScriptProcess> process(new ScriptProcess(std::move(output)));
  absl::Status status = process->Spawn(python);
  if (status.ok()) {
    status = process->Exchange(HostSources(), steady_clock::now() + kStartLimit).status();
  }
  if (status.ok()) return process;
  return absl::FailedPreconditionError(
      absl::StrCat(status.message(), "\nScripts need Python 3.8 or later. --python or ",
                   "STARTRAIL_PYTHON names the interpreter, which now is ", python, "."));
}

absl::Status ScriptProcess::Spawn(const std::string& python) {
  // The child's ends are moved up, so that putting one in its place never closes another.
  std::vector<std::pair<FileDescriptor, int>> given;
  const auto share = [&](const std::array<int, 2>& ends, FileDescriptor& ours, int number) {
    ours = FileDescriptor(ends[0]);
    const FileDescriptor theirs(ends[1]);
    fcntl(ours.get(), F_SETFL, O_NONBLOCK);
    given.emplace_back(FileDescriptor(fcntl(theirs.get(), F_DUPFD_CLOEXEC, kSpareNumbers)), number);
  };
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return SystemError("cannot make a socket");
  }
  share(ends, channel_, kChannelNumber);
  for (size_t i = 0; i < pipes_.size(); ++i) {
    if (pipe2(ends.data(), O_CLOEXEC) != 0) return SystemError("cannot make a pipe");
    share(ends, pipes_[i], kPipeNumbers[i]);
  }

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  for (const auto& [end, number] : given) {
    posix_spawn_file_actions_adddup2(&actions, end.get(), number);
  }
  // In a group of its own, Ctrl-C reaches it only as the end of its channel.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  std::array<std::string, 3> words = {python, "-c", std::string(PythonFiles().at("boot.py"))};
  const std::array<char*, 4> arguments = {words[0].data(), words[1].data(), words[2].data()};
  const int error =
      posix_spawnp(&pid_, python.c_str(), &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error == 0) return absl::OkStatus();
  pid_ = 0;
  return SystemError("cannot start " + python, error);
}

ScriptProcess::~ScriptProcess() {
  if (pid_ != 0) End(kEndLimit).IgnoreError();
}

absl::StatusOr<std::string> ScriptProcess::Exchange(const std::string& line, Deadline deadline) {
  const std::string request = line + "\n";
  std::string_view unsent = request;
  std::string reply;
  std::array<char, kPipeBytes> buffer;
  while (!reply.ends_with('\n')) {
    if (steady_clock::now() > deadline) {
      return absl::DeadlineExceededError(End(milliseconds(0)).message());
    }
    if (reply.size() > kMaxLineBytes) {
      End(milliseconds(0)).IgnoreError();
      return absl::ResourceExhaustedError("The virtual spaces take more than 256 MiB.");
    }
    std::vector<pollfd> waits = {{channel_.get(), POLLIN, 0}};
    if (!unsent.empty()) waits[0].events |= POLLOUT;
    for (const FileDescriptor& pipe : pipes_) waits.push_back({pipe.get(), POLLIN, 0});
    // A script's child may keep the channel open after the process has ended.
    if (poll(waits.data(), waits.size(), kPollMillis) == 0 && HasEnded()) return End(kEndLimit);
    if (!unsent.empty()) {
      const ssize_t sent = send(channel_.get(), unsent.data(), unsent.size(), MSG_NOSIGNAL);
      if (sent > 0) unsent.remove_prefix(sent);
    }
    const ssize_t got = read(channel_.get(), buffer.data(), buffer.size());
    if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR)) return End(kEndLimit);
    if (got > 0) reply.append(buffer.data(), got);
    Drain();
  }
  return reply;
}

absl::Status ScriptProcess::Check() {
  Drain();
  return HasEnded() ? End(milliseconds(0)) : absl::OkStatus();
}

void ScriptProcess::Drain() {
  std::array<char, kPipeBytes> buffer;
  for (size_t i = 0; i < pipes_.size(); ++i) {
    if (!pipes_[i].valid()) continue;
    const ssize_t got = read(pipes_[i].get(), buffer.data(), buffer.size());
    if (got == 0) pipes_[i] = FileDescriptor();
    if (got <= 0) continue;
    const std::string_view text(buffer.data(), got);
    if (kPipeNumbers[i] <= STDERR_FILENO) {
      output_(kPipeNumbers[i] == STDOUT_FILENO ? Voice::kOutput : Voice::kError, text);
    } else {
      crash_ += text.substr(0, kMaxCrashBytes - crash_.size());
    }
  }
}

// It is not reaped, so that its number still names its group.
bool ScriptProcess::HasEnded() const {
  siginfo_t info{};
  return waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

absl::Status ScriptProcess::End(milliseconds patience) {
  channel_ = FileDescriptor();
  for (const auto limit = steady_clock::now() + patience;
       !HasEnded() && steady_clock::now() < limit; Drain()) {
    std::this_thread::sleep_for(milliseconds(2));
  }
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  Drain();
  const std::string frames = ScriptFrames(crash_);
  if (absl::StartsWith(crash_, "Timeout (")) {
    return absl::DeadlineExceededError(frames + "Python could not be interrupted, and was ended.");
  }
  return absl::AbortedError(
      WIFSIGNALED(status)
          ? absl::StrCat(frames, "Python ended by a signal: ", strsignal(WTERMSIG(status)), ".")
          : absl::StrCat(frames, "Python ended with exit code ", WEXITSTATUS(status), "."));
}

}  // namespace startrail::viewer
