// What this process may use of the machine, which in a container is less than it sees.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace startrail {

struct ResourceLimits {
  // Those of this process, as they were when it first asked.
  static const ResourceLimits& Own();
  // From /proc/self/cgroup and /sys/fs/cgroup below `root`, in either version of control groups.
  static ResourceLimits Read(const std::string& root, size_t visible_cores);

  // Buffers are this many times smaller than usual: 1 from a limit of 1 GB, and at most 8.
  size_t buffer_divisor() const;

  std::optional<uint64_t> memory_bytes;
  size_t cores = 1;  // that it can keep busy, rounded up
};

}  // namespace startrail
