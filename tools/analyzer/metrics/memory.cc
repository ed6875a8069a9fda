// How much a program allocates, and in what sizes.
#include <array>

#include "tools/analyzer/pipeline/metric.h"

namespace startrail {
namespace {

MetricValue ByteDensity(const SpaceProfile& space) { return space.Density(space.bytes); }
MetricValue ObjectDensity(const SpaceProfile& space) { return space.Density(space.objects); }
MetricValue AverageSize(const SpaceProfile& space) { return Divide(space.bytes, space.objects); }

MetricValue SizeBins(const SpaceProfile& space) {
  auto& objects = space.Running<std::array<uint64_t, kObjectSizeBounds.size() + 1>>();
  for (const AllocationProfile& allocation : space.allocations) {
    for (size_t i = 0; i < objects.size(); ++i) objects[i] += allocation.objects_by_size[i];
  }
  return MakeBins(0, kObjectSizeBounds, objects);
}

const RegisterMetric kMemoryMetrics(RegisterMetric::kRunningTotals,
                                    {
                                        {"memory.byteAllocationDensity.value",
                                         Unit::kDensity,
                                         "bytes allocated",
                                         {kNeedObjectSizes, kNeedInstructionTotal},
                                         ByteDensity},
                                        {"memory.objectAllocationDensity.value",
                                         Unit::kDensity,
                                         "objects allocated",
                                         {kNeedObjectTotal, kNeedInstructionTotal},
                                         ObjectDensity},
                                        {"memory.averageObjectSize.value",
                                         Unit::kMean,
                                         "bytes per object allocated",
                                         {kNeedObjectSizes},
                                         AverageSize},
                                        {"memory.objectSize.bin",
                                         Unit::kShare,
                                         "objects by size in bytes",
                                         {kNeedObjectSizes},
                                         SizeBins},
                                    });

}  // namespace
}  // namespace startrail
