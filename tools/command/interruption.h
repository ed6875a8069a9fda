// Ctrl-C, SIGTERM and SIGHUP end a command at once, by that signal, and leave nothing behind.
#pragma once

#include <string>

namespace startrail {

// A signal that the parent ignored, as nohup does, stays ignored.
void CleanUpOnInterruption();

// While it lives, an interruption removes the file. An empty path stands for none.
class RemovedOnInterruption {
 public:
  explicit RemovedOnInterruption(std::string path);
  RemovedOnInterruption(const RemovedOnInterruption&) = delete;
  RemovedOnInterruption& operator=(const RemovedOnInterruption&) = delete;
  ~RemovedOnInterruption();

 private:
  const std::string path_;
};

}  // namespace startrail
