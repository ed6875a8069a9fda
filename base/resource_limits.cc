#include "base/resource_limits.h"

#include <sched.h>

#include <algorithm>
#include <filesystem>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/files.h"

namespace startrail {
namespace {

constexpr uint64_t kAmpleMemory = uint64_t{1} << 30;
constexpr size_t kLargestDivisor = 8;
// Version 1 spells "no limit" as a number above this.
constexpr uint64_t kUnlimitedMemory = uint64_t{1} << 62;

// Empty for "max" and -1, which stand for no limit, and if the file is missing.
std::optional<uint64_t> LimitIn(const std::string& path, size_t word = 0) {
  const std::vector<std::string> words = absl::StrSplit(ReadFile(path).value_or(""), ' ');
  uint64_t number = 0;
  if (word >= words.size() || !absl::SimpleAtoi(words[word], &number) || number == 0) return {};
  return number;
}

void ApplyGroup(const std::string& folder, ResourceLimits& limits) {
  for (const char* name : {"/memory.max", "/memory.limit_in_bytes"}) {
    const uint64_t bytes = LimitIn(folder + name).value_or(kUnlimitedMemory);
    if (bytes < limits.memory_bytes.value_or(kUnlimitedMemory)) limits.memory_bytes = bytes;
  }
  const auto apply_quota = [&](std::optional<uint64_t> quota, std::optional<uint64_t> period) {
    if (quota && period) limits.cores = std::min(limits.cores, (*quota - 1) / *period + 1);
  };
  apply_quota(LimitIn(folder + "/cpu.max"), LimitIn(folder + "/cpu.max", 1));
  apply_quota(LimitIn(folder + "/cpu.cfs_quota_us"), LimitIn(folder + "/cpu.cfs_period_us"));
}

}  // namespace

const ResourceLimits& ResourceLimits::Own() {
  static const ResourceLimits own = [] {
    cpu_set_t cores;
    return Read("", sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1);
  }();
  return own;
}

ResourceLimits ResourceLimits::Read(const std::string& root, size_t visible_cores) {
  ResourceLimits limits{std::nullopt, visible_cores};
  const std::string groups = ReadFile(root + "/proc/self/cgroup").value_or("");
  for (const absl::string_view line : absl::StrSplit(groups, '\n')) {
    // A number, the controllers, which version 2 leaves empty, and the group's path.
    const std::vector<std::string> parts = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (parts.size() != 3) continue;
    for (const absl::string_view name : absl::StrSplit(parts[1], ',')) {
      if (!name.empty() && name != "cpu" && name != "memory") continue;
      // The groups above count too. A container may see only its own, in the place of the topmost.
      std::filesystem::path folder = root + "/sys/fs/cgroup/" + std::string(name);
      ApplyGroup(folder, limits);
      for (const auto& step : std::filesystem::path(parts[2]).relative_path())
        ApplyGroup(folder /= step, limits);
    }
  }
  return limits;
}

size_t ResourceLimits::buffer_divisor() const {
  size_t divisor = 1;
  while (divisor < kLargestDivisor && memory_bytes.value_or(kAmpleMemory) < kAmpleMemory / divisor)
    divisor *= 2;
  return divisor;
}

}  // namespace startrail
