// The allocation and bytecode statistics of the DaCapo suite, under its names.
#include <map>
#include <string>
#include <utility>

#include "tools/analyzer/pipeline/metric.h"

namespace startrail {
namespace {

constexpr double kMicrosPerSecond = 1e6;

// The place, from 1, of the percentile `parts` / `whole` among `count` items in rising order.
uint64_t NearestRank(uint64_t count, uint64_t parts, uint64_t whole) {
  return count / whole * parts + (count % whole * parts + whole - 1) / whole;
}

std::map<uint64_t, uint64_t> ObjectsBySize(const SpaceProfile& space) {
  auto& sizes = space.Running<std::map<uint64_t, uint64_t>>();
  for (const AllocationProfile& allocation : space.allocations) {
    for (const auto& [size, objects] : allocation.sizes) sizes[size] += objects;
  }
  return sizes;
}

Metric SizePercentile(const std::string& name, uint64_t percent) {
  return {"dacapo." + name + ".value",
          Unit::kCount,
          "the " + std::to_string(percent) + "th percentile of object size, in bytes",
          {kNeedObjectSizes},
          [percent](const SpaceProfile& space) -> MetricValue {
            uint64_t reached = 0;
            for (const auto& [size, objects] : space.Shared(ObjectsBySize)) {
              reached += objects;
              if (reached >= NearestRank(space.objects, percent, 100)) return size;
            }
            return Ratio();
          }};
}

MetricValue MeanSize(const SpaceProfile& space) { return Divide(space.bytes, space.objects); }

MetricValue DistinctInstructions(const SpaceProfile& space) {
  return Divide(space.Total(space.Ran().size()), 1000);
}

MetricValue DistinctCallSites(const SpaceProfile& space) {
  const auto is_call = [](const Instruction& instruction, const ConstantPool&) {
    return instruction.kind() == OpcodeKind::kInvoke;
  };
  return Divide(space.CountsOf(is_call).items(), 1000);
}

MetricValue Focus(const SpaceProfile& space) {
  const Weights& counts =
      space.CountsOf([](const Instruction&, const ConstantPool&) { return true; });
  if (counts.items() == 0) return Ratio();
  return space.Density(counts.AtRank(NearestRank(counts.items(), 9999, 10'000)));
}

Metric Rate(const std::string& name, const std::string& what, Need need,
            std::function<uint64_t(const SpaceProfile&)> count) {
  return {.name = "dacapo." + name + ".value",
          .unit = Unit::kMean,
          .definition = what + " per microsecond of the untraced run time",
          .needs = {need},
          .compute = [count = std::move(count)](const SpaceProfile& space) -> MetricValue {
            if (!space.whole_run) return Ratio();
            const double seconds = FindOption(*space.options, "run_time").number();
            return Ratio(static_cast<double>(count(space)) / (seconds * kMicrosPerSecond));
          },
          .options = {{"run_time", OperationOption::kSeconds, "",
                       "how long the program takes untraced, as --run-time sets it"}},
          .optional = true};
}

Metric OpcodeRate(const std::string& name, const std::string& mnemonic, Opcode opcode) {
  return Rate(name, mnemonic, kNeedInstructions, [opcode](const SpaceProfile& space) {
    return space.Executed([opcode](const Instruction& instruction, const ConstantPool&) {
      return instruction.opcode == opcode;
    });
  });
}

const RegisterMetric kDacapoMetrics(RegisterMetric::kRunningTotals,
                                    {
                                        {"dacapo.AOA.value",
                                         Unit::kMean,
                                         "mean object size, in bytes",
                                         {kNeedObjectSizes},
                                         MeanSize},
                                        SizePercentile("AOS", 10),
                                        SizePercentile("AOM", 50),
                                        SizePercentile("AOL", 90),
                                        {"dacapo.BUB.value",
                                         Unit::kMean,
                                         "thousands of distinct instructions executed",
                                         {kNeedInstructions},
                                         DistinctInstructions},
                                        {"dacapo.BUF.value",
                                         Unit::kMean,
                                         "thousands of distinct call sites executed",
                                         {kNeedInstructions},
                                         DistinctCallSites},
                                        {"dacapo.BEF.value",
                                         Unit::kDensity,
                                         "runs of the 99.99th-percentile instruction",
                                         {kNeedInstructions},
                                         Focus},
                                        Rate("ARA", "bytes allocated", kNeedObjectSizes,
                                             &SpaceProfile::bytes),
                                        OpcodeRate("BAL", "aaload", Opcode::kAaload),
                                        OpcodeRate("BAS", "aastore", Opcode::kAastore),
                                        OpcodeRate("BGF", "getfield", Opcode::kGetfield),
                                        OpcodeRate("BPF", "putfield", Opcode::kPutfield),
                                    });

}  // namespace
}  // namespace startrail
