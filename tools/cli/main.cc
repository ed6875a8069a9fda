// Runs a command, and makes sure that its output arrived.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <exception>
#include <iostream>
#include <streambuf>
#include <string>
#include <vector>

#include "base/files.h"
#include "tools/cli/command_line.h"
#include "tools/command/command.h"
#include "tools/command/interruption.h"
#include "tools/command/progress.h"
#include "tools/reports/command_operation.h"

namespace startrail {
namespace {

bool StdoutIsFile() {
  struct stat status {};
  return fstat(STDOUT_FILENO, &status) == 0 && S_ISREG(status.st_mode);
}

// Otherwise the next file to be opened would stand in for a closed stream. These refuse all use.
void FillClosedStreams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) >= 0) continue;
    open("/dev/null", (stream == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
  }
}

// Stands behind std::cout while it lives, and remembers why a write failed.
class StdoutBuffer : public std::streambuf {
 public:
  StdoutBuffer() : original_(std::cout.rdbuf(this)) { Reset(); }
  ~StdoutBuffer() override { std::cout.rdbuf(original_); }

  int error() const { return error_; }

 private:
  static constexpr size_t kSize = 1U << 16;

  int overflow(int c) override {
    if (sync() != 0) return traits_type::eof();
    return c == traits_type::eof() ? 0 : sputc(static_cast<char>(c));
  }

  int sync() override {
    if (pbase() != pptr() && !is_file_) ForbidProgress();
    if (error_ == 0 && !WriteAll(STDOUT_FILENO, {pbase(), pptr()})) error_ = errno;
    Reset();
    return error_ == 0 ? 0 : -1;
  }

  void Reset() { setp(bytes_.data(), bytes_.data() + bytes_.size()); }

  std::vector<char> bytes_ = std::vector<char>(kSize);
  std::streambuf* original_;
  const bool is_file_ = StdoutIsFile();
  int error_ = 0;
};

int Main(int argc, const char* const* argv) {
  // Unlike SIG_IGN, a handler is not passed on to the programs that we start.
  for (const int failed_write : {SIGPIPE, SIGXFSZ}) std::signal(failed_write, [](int) {});
  FillClosedStreams();
  CleanUpOnInterruption();
  const StdoutBuffer output;
  CommandOperation::AddAllToTree();
  const int code = RunCommandLine(argc, argv);
  ForbidProgress();
  std::cout.flush();
  // A reader that has seen enough, such as `head`, is no failure.
  if (output.error() == 0 || output.error() == EPIPE) return code;
  Warn(std::string("cannot write the output: ") + std::strerror(output.error()));
  return code == kExitOk ? kExitFailed : code;
}

}  // namespace
}  // namespace startrail

int main(int argc, char** argv) {
  try {
    return startrail::Main(argc, argv);
  } catch (const std::bad_alloc&) {
    startrail::ForbidProgress();
    std::cerr << "startrail: out of memory\n";
  } catch (const std::exception& error) {
    startrail::Warn(error.what());
  }
  return startrail::kExitFailed;
}
