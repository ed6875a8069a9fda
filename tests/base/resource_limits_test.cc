#include "base/resource_limits.h"

#include <filesystem>
#include <fstream>
#include <map>

#include "base/temporary_file.h"
#include "gtest/gtest.h"

namespace startrail {
namespace {

constexpr uint64_t kMiB = 1 << 20;

// Those of a machine with 64 cores, this /proc/self/cgroup, and these files in /sys/fs/cgroup.
ResourceLimits LimitsWith(const std::string& groups, std::map<std::string, std::string> files) {
  PrivateFolder root;
  EXPECT_TRUE(root.Create(TemporaryFolder()).ok());
  files["../../../proc/self/cgroup"] = groups;
  for (const auto& [name, text] : files) {
    const auto path =
        std::filesystem::path(root.path() + "/sys/fs/cgroup/" + name).lexically_normal();
    create_directories(path.parent_path());
    std::ofstream(path) << text << '\n';
  }
  return ResourceLimits::Read(root.path(), 64);
}

TEST(ResourceLimits, AreTheTightestOfAGroupAndThoseAboveIt) {
  const ResourceLimits limits = LimitsWith("0::/pods/one", {{"pods/memory.max", "268435456"},
                                                            {"pods/cpu.max", "max 100000"},
                                                            {"pods/one/memory.max", "max"},
                                                            {"pods/one/cpu.max", "150000 100000"},
                                                            {"pods/two/memory.max", "1000"}});
  EXPECT_EQ(limits.memory_bytes, 256 * kMiB);
  EXPECT_EQ(limits.cores, 2);
}

TEST(ResourceLimits, AreFoundWhereAContainerSeesOnlyItsOwnGroupOfVersionOne) {
  const ResourceLimits limits =
      LimitsWith("5:pids:/docker/a\n4:cpu,cpuacct:/docker/a\n3:memory:/docker/a",
                 {{"cpu/cpu.cfs_quota_us", "25000"},
                  {"cpu/cpu.cfs_period_us", "100000"},
                  {"memory/memory.limit_in_bytes", "134217728"}});
  EXPECT_EQ(limits.memory_bytes, 128 * kMiB);
  EXPECT_EQ(limits.cores, 1);
}

TEST(ResourceLimits, AreThoseOfTheMachineIfNoneIsSet) {
  const ResourceLimits limits =
      LimitsWith("4:cpu:/\n3:memory:/", {{"cpu/cpu.cfs_quota_us", "-1"},
                                         {"cpu/cpu.cfs_period_us", "100000"},
                                         {"memory/memory.limit_in_bytes", "9223372036854771712"}});
  EXPECT_EQ(limits.memory_bytes, std::nullopt);
  EXPECT_EQ(limits.cores, 64);
  EXPECT_EQ(limits.buffer_divisor(), 1);
}

TEST(ResourceLimits, HalveTheBuffersWithEachHalvingBelowAGigabyte) {
  for (const auto& [megabytes, divisor] :
       std::map<uint64_t, size_t>{{1024, 1}, {1000, 2}, {512, 2}, {256, 4}, {128, 8}, {16, 8}}) {
    EXPECT_EQ(ResourceLimits{megabytes * kMiB}.buffer_divisor(), divisor) << megabytes;
  }
}

}  // namespace
}  // namespace startrail
