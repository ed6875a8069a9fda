// How often a program locks, how often it has to wait, and at how many places.
#include <numeric>
#include <vector>

#include "tools/analyzer/pipeline/metric.h"

namespace startrail {
namespace {

constexpr Need kNeedContention{"MonitorContendedEnter", {}, Need::kRecords, "method_id"};
constexpr Need kNeedContendedMethods{"MonitorContendedEnter", "method_id"};
constexpr Need kNeedContendedOffsets{"MonitorContendedEnter", "offset"};

std::vector<uint64_t> LocksBySite(const SpaceProfile& space) {
  std::vector<uint64_t> locks =
      space.CountsOf([](const Instruction& instruction, const ConstantPool&) {
        return instruction.opcode == Opcode::kMonitorenter;
      });
  for (const auto& [id, method] : space.methods) {
    const MethodInfo& info = space.program.Method(id);
    // The JVM ignores the flag on a class initialiser.
    if ((info.access_flags & kAccSynchronized) != 0 && info.name != "<clinit>") {
      locks.push_back(method.entries);
    }
  }
  return locks;
}

std::vector<uint64_t> WaitsBySite(const SpaceProfile& space) {
  std::vector<uint64_t> waits;
  waits.reserve(space.contended_locks.size());
  for (const auto& [site, count] : space.contended_locks) waits.push_back(count);
  return waits;
}

template <std::vector<uint64_t> (*kBySite)(const SpaceProfile&)>
MetricValue Density(const SpaceProfile& space) {
  const std::vector<uint64_t> counts = kBySite(space);
  return space.Density(std::accumulate(counts.begin(), counts.end(), uint64_t{0}));
}

template <std::vector<uint64_t> (*kBySite)(const SpaceProfile&)>
MetricValue Percentile(const SpaceProfile& space) {
  return HotPercentile(kBySite(space));
}

const RegisterMetric kConcurrencyMetrics({
    {"concurrency.lockDensity.value",
     Unit::kDensity,
     "monitorenter, and entries of synchronized methods",
     {kNeedInstructions, kNeedEntries},
     Density<LocksBySite>},
    {"concurrency.lock.percentile",
     Unit::kShare,
     "share of the locking sites that make up 90% of the locks",
     {kNeedInstructions, kNeedEntries},
     Percentile<LocksBySite>},
    {"concurrency.contendedLockDensity.value",
     Unit::kDensity,
     "locks that had to wait",
     {kNeedInstructionTotal, kNeedContention},
     Density<WaitsBySite>},
    {"concurrency.contendedLock.percentile",
     Unit::kShare,
     "share of the contended sites that make up 90% of the waits",
     {kNeedContendedMethods, kNeedContendedOffsets},
     Percentile<WaitsBySite>},
});

}  // namespace
}  // namespace startrail
