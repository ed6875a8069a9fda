// What the kernel says of a process or a thread in its `stat` file.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>

namespace startrail {

struct ProcessStat {
  bool sleeps = false;  // until some event, and not just for want of a processor or a page
  pid_t parent = 0;
  std::chrono::milliseconds cpu_time = {};
};

// `folder` is such as /proc/PID or /proc/self/task/TID.
std::optional<ProcessStat> ReadProcessStat(const std::string& folder);

}  // namespace startrail
