// Runs a child process in the test's scratch folder, and never lets it outlive the test.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace startrail {

// A program and its arguments. Put "env", "NAME=VALUE" first to set a variable.
using Argv = std::vector<std::string>;

struct Outcome {
  int exit_code = -1;  // 128 + N after signal N
  std::string out;
  std::string err;
};

class Process {
 public:
  // Its stdin is a pipe that stays open until Wait. Running past the timeout fails the test.
  explicit Process(const Argv& argv, std::chrono::seconds timeout = std::chrono::seconds(240));
  // Kills the child's own process group.
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  pid_t pid() const { return pid_; }
  void Signal(int signal) const;
  // False if the process ends or times out first.
  bool WaitUntil(const std::function<bool()>& condition) const;
  bool WaitForOutput(std::string_view text) const;
  // Its stdout so far.
  std::string Output() const;
  Outcome Wait();

 private:
  bool Ended() const;

  std::string name_;
  std::string out_path_;
  std::string err_path_;
  std::chrono::steady_clock::time_point deadline_;
  int stdin_ = -1;
  pid_t pid_ = 0;  // 0 once reaped
};

inline Outcome RunProcess(const Argv& argv) { return Process(argv).Wait(); }

}  // namespace startrail
