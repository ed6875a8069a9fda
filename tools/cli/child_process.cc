#include "tools/cli/child_process.h"

#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <iostream>

namespace startrail {

ChildProcess::ChildProcess() {
  std::signal(SIGCHLD, SIG_DFL);  // if our parent ignored it, there would be no status to wait for
  sigset_t held;
  sigemptyset(&held);
  for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2}) {
    sigaddset(&held, signal);
  }
  pthread_sigmask(SIG_BLOCK, &held, &original_mask_);
  signals_ = FileDescriptor(signalfd(-1, &held, SFD_CLOEXEC | SFD_NONBLOCK));
}

ChildProcess::~ChildProcess() {
  // What came as the child ended was meant for it.
  for (signalfd_siginfo signal{}; read(signals_.get(), &signal, sizeof signal) > 0;) {
  }
  pthread_sigmask(SIG_SETMASK, &original_mask_, nullptr);
}

absl::Status ChildProcess::Start(std::vector<std::string> command) {
  if (!signals_.valid()) return SystemError("cannot watch for signals");
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& argument : command) arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &original_mask_);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  const int error =
      posix_spawnp(&pid_, arguments[0], nullptr, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  return error == 0 ? absl::OkStatus() : SystemError("cannot run " + command[0], error);
}

std::optional<int> ChildProcess::Wait(int descriptor) {
  while (true) {
    std::array<pollfd, 2> watched = {{{descriptor, POLLIN, 0}, {signals_.get(), POLLIN, 0}}};
    if (poll(watched.data(), watched.size(), -1) < 0) continue;
    if (watched[0].revents != 0) return std::nullopt;
    signalfd_siginfo signal{};
    if (read(signals_.get(), &signal, sizeof signal) != sizeof signal) continue;
    if (signal.ssi_signo == SIGCHLD) {
      int status = 0;
      if (waitpid(pid_, &status, WNOHANG) == pid_) return status;
    } else if (signal.ssi_code != SI_KERNEL || signal.ssi_signo == SIGHUP) {
      // A terminal's keys signal the whole process group, so the child has had those.
      kill(pid_, static_cast<int>(signal.ssi_signo));
    }
  }
}

int ExitLike(int wait_status) {
  if (WIFEXITED(wait_status)) return WEXITSTATUS(wait_status);
  const int signal = WTERMSIG(wait_status);
  std::cout.flush();
  const rlimit no_core_dump{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_dump);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
  return 128 + signal;  // as a shell says it, should the signal be blocked
}

}  // namespace startrail
