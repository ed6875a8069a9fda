// How often a program locks, how often it has to wait, and at how many places.
#include "tools/analyzer/pipeline/metric.h"

namespace startrail {
namespace {

constexpr Need kNeedContention{"MonitorContendedEnter", {}, Need::kRecords, "method_id"};
constexpr Need kNeedContendedMethods{"MonitorContendedEnter", "method_id"};
constexpr Need kNeedContendedOffsets{"MonitorContendedEnter", "offset"};

Weights LocksBySite(const SpaceProfile& space) {
  auto& entries = space.Running<Weights>();
  for (const auto& [id, method] : space.methods) {
    const MethodInfo& info = space.program.Method(id);
    // The JVM ignores the flag on a class initialiser.
    if ((info.access_flags & kAccSynchronized) != 0 && info.name != "<clinit>") {
      entries.Add(method.entries);
    }
  }
  Weights locks = space.CountsOf([](const Instruction& instruction, const ConstantPool&) {
    return instruction.opcode == Opcode::kMonitorenter;
  });
  locks.Add(entries);
  return locks;
}

Weights WaitsBySite(const SpaceProfile& space) {
  auto& waits = space.Running<Weights>();
  for (const auto& [site, count] : space.contended_locks) waits.Add(count);
  return waits;
}

template <Weights (*kBySite)(const SpaceProfile&)>
MetricValue Density(const SpaceProfile& space) {
  return space.Density(space.Shared(kBySite).sum());
}

template <Weights (*kBySite)(const SpaceProfile&)>
MetricValue Percentile(const SpaceProfile& space) {
  return HotPercentile(space.Shared(kBySite));
}

const RegisterMetric kConcurrencyMetrics(
    RegisterMetric::kRunningTotals,
    {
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
