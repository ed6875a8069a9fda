#include "tests/end_to_end/harness/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <stdexcept>
#include <thread>

#include "gtest/gtest.h"
#include "tests/end_to_end/harness/scratch.h"

namespace startrail {
namespace {

constexpr int kCannotRun = 127;
constexpr int kSignalExitBase = 128;

std::string NewEmptyFile(std::string_view suffix) {
  std::string path = NewScratchPath(suffix);
  std::ofstream(path).flush();
  return path;
}

[[noreturn]] void BecomeChild(std::vector<char*>& argv, int in, const std::string& out,
                              const std::string& err) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // A shell that runs the tests in the background leaves these ignored.
  for (const int signal : {SIGINT, SIGQUIT, SIGPIPE}) std::signal(signal, SIG_DFL);
  for (const char* name : {"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"})
    unsetenv(name);
  dup2(in, STDIN_FILENO);
  dup2(open(out.c_str(), O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
  dup2(open(err.c_str(), O_WRONLY | O_CLOEXEC), STDERR_FILENO);
  if (chdir(ScratchFolder().c_str()) == 0) execvp(argv[0], argv.data());
  std::perror(argv[0]);
  _exit(kCannotRun);
}

}  // namespace

Process::Process(const Argv& argv, std::chrono::seconds timeout)
    : name_(testing::PrintToString(argv)),
      out_path_(NewEmptyFile(".stdout")),
      err_path_(NewEmptyFile(".stderr")),
      deadline_(std::chrono::steady_clock::now() + timeout) {
  std::vector<char*> pointers(argv.size() + 1);
  for (size_t i = 0; i < argv.size(); ++i) pointers[i] = const_cast<char*>(argv[i].c_str());
  std::array<int, 2> input{};
  if (pipe2(input.data(), O_CLOEXEC) != 0) throw std::runtime_error("cannot make a pipe");
  pid_ = fork();
  if (pid_ < 0) throw std::runtime_error("cannot fork");
  if (pid_ == 0) BecomeChild(pointers, input[0], out_path_, err_path_);
  setpgid(pid_, pid_);  // on both sides, as either may run first
  close(input[0]);
  stdin_ = input[1];
}

Process::~Process() {
  if (pid_ == 0) return;
  close(stdin_);
  kill(-pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void Process::Signal(int signal) const {
  if (pid_ != 0) kill(pid_, signal);
}

// Does not reap the child, so that its id cannot pass to another process.
bool Process::Ended() const {
  siginfo_t info{};
  return pid_ == 0 || waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         info.si_pid != 0;
}

bool Process::WaitUntil(const std::function<bool()>& condition) const {
  while (!Ended() && std::chrono::steady_clock::now() < deadline_) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return condition();
}

std::string Process::Output() const { return ReadFile(out_path_); }

bool Process::WaitForOutput(std::string_view text) const {
  return WaitUntil([&] { return Output().find(text) != std::string::npos; });
}

Outcome Process::Wait() {
  if (pid_ == 0) throw std::logic_error("waited twice for " + name_);
  close(stdin_);
  EXPECT_TRUE(WaitUntil([&] { return Ended(); })) << "timed out: " << name_;
  kill(-pid_, SIGKILL);
  int status = 0;
  waitpid(pid_, &status, 0);
  pid_ = 0;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : kSignalExitBase + WTERMSIG(status),
          ReadFile(out_path_), ReadFile(err_path_)};
}

}  // namespace startrail
