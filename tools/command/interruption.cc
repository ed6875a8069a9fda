#include "tools/command/interruption.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <utility>

#include "tools/command/progress.h"

namespace startrail {
namespace {

// A signal handler can take no lock, hence fixed slots. No command needs more than two.
std::array<std::atomic<const char*>, 8> doomed_files;

void ReplaceDoomedFile(const char* old_path, const char* new_path) {
  for (std::atomic<const char*>& slot : doomed_files) {
    const char* expected = old_path;
    if (slot.compare_exchange_strong(expected, new_path)) return;
  }
}

void OnInterruption(int signal) {
  for (const std::atomic<const char*>& slot : doomed_files) {
    if (const char* path = slot.load()) unlink(path);
  }
  EraseProgressLine();
  // Dying of the signal tells a shell to stop its script too.
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void CleanUpOnInterruption() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, OnInterruption) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

RemovedOnInterruption::RemovedOnInterruption(std::string path) : path_(std::move(path)) {
  if (!path_.empty()) ReplaceDoomedFile(nullptr, path_.c_str());
}

RemovedOnInterruption::~RemovedOnInterruption() { ReplaceDoomedFile(path_.c_str(), nullptr); }

}  // namespace startrail
