#include "tools/command/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <string>
#include <thread>
#include <utility>

#include "absl/strings/str_format.h"
#include "base/quiet_thread.h"

namespace startrail {
namespace {

using Clock = std::chrono::steady_clock;

constexpr auto kQuietStart = std::chrono::milliseconds(500);
constexpr auto kRedrawPeriod = std::chrono::milliseconds(100);
constexpr std::string_view kErase = "\r\x1b[K";

std::atomic<bool> line_is_drawn = false;

void WriteToTerminal(std::string_view text) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
}

bool HasTerminal() {
  const char* kind = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

bool IsInBackground() {
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return foreground > 0 && foreground != getpgrp();
}

// A line that wraps could not be erased.
size_t UsableColumns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col - 1 : 79;
}

class ProgressLine {
 public:
  // Never destroyed, as its thread runs until the process ends.
  static ProgressLine& Get() {
    static auto* const line = new ProgressLine;
    return *line;
  }

  void Show(std::string_view task, uint64_t done, uint64_t total) {
    const std::lock_guard lock(mutex_);
    if (!allowed_) return;
    if (task_.empty()) start_ = Clock::now();
    task_ = task;
    done_ = done;
    total_ = total;
    if (!std::exchange(has_thread_, true)) StartThread();
  }

  void End(bool for_good) {
    const std::lock_guard lock(mutex_);
    task_.clear();
    allowed_ &= !for_good;
    EraseProgressLine();
  }

 private:
  // The thread takes no signals, so that a command may wait for them.
  void StartThread() {
    absl::StatusOr<std::thread> thread = StartWithoutSignals("the progress line", [this] {
      while (true) {
        std::this_thread::sleep_for(kRedrawPeriod);
        Draw();
      }
    });
    if (thread.ok()) thread->detach();
  }

  void Draw() {
    const std::lock_guard lock(mutex_);
    const std::chrono::duration<double> elapsed = Clock::now() - start_;
    if (task_.empty() || elapsed < kQuietStart || IsInBackground()) return;
    std::string line = "startrail: " + task_;
    const double megabytes = static_cast<double>(done_) / 1e6;
    if (total_ != 0) {
      absl::StrAppendFormat(&line, ", %d%% of %.1f MB", std::min(done_, total_) * 100 / total_,
                            static_cast<double>(total_) / 1e6);
    } else if (done_ != 0) {
      absl::StrAppendFormat(&line, ", %.1f MB", megabytes);
    }
    absl::StrAppendFormat(&line, ", %.0f s", elapsed.count());
    line_is_drawn = true;
    WriteToTerminal(std::string(kErase) + line.substr(0, UsableColumns()));
  }

  std::mutex mutex_;
  bool allowed_ = HasTerminal();
  bool has_thread_ = false;
  std::string task_;  // empty while there is none
  uint64_t done_ = 0;
  uint64_t total_ = 0;
  Clock::time_point start_;
};

}  // namespace

void ShowProgress(std::string_view task, uint64_t done, uint64_t total) {
  ProgressLine::Get().Show(task, done, total);
}

void ShowReadingProgress(uint64_t done, uint64_t total) {
  if (total != 0 && done >= total) return ShowProgress("analysing");
  ShowProgress("reading", done, total);
}

void EndProgress() { ProgressLine::Get().End(/*for_good=*/false); }
void ForbidProgress() { ProgressLine::Get().End(/*for_good=*/true); }

void EraseProgressLine() {
  if (line_is_drawn.exchange(false)) WriteToTerminal(kErase);
}

}  // namespace startrail
