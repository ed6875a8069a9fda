// Branches, blocks, call depth, exceptions and invokedynamic.
#include <algorithm>
#include <vector>

#include "tools/analyzer/pipeline/metric.h"

namespace startrail {
namespace {

uint64_t Sum(const SpaceProfile& space, uint64_t MethodProfile::*member) {
  uint64_t sum = 0;
  for (const auto& [id, method] : space.methods) sum += method.*member;
  return space.Total(sum);
}

bool IsBranch(const Instruction& instruction, const ConstantPool& /*pool*/) {
  return instruction.kind() == OpcodeKind::kBranch;
}

template <uint64_t MethodProfile::*kPart>
MetricValue ShareOfBranches(const SpaceProfile& space) {
  const uint64_t part = Sum(space, kPart);
  return Divide(part, Sum(space, &MethodProfile::branches));
}

MetricValue BlockLength(const SpaceProfile& space) {
  uint64_t blocks = 0;
  for (const auto& [id, method] : space.methods) {
    if (method.counts.empty()) continue;
    const std::vector<bool> starts = BlockStarts(*space.program.CodeOf(id));
    for (size_t i = 0; i < method.counts.size(); ++i) blocks += starts[i] ? method.counts[i] : 0;
  }
  return Divide(space.instructions, space.Total(blocks));
}

MetricValue MeanDepth(const SpaceProfile& space) {
  return Divide(Sum(space, &MethodProfile::depth_sum), space.entries);
}

MetricValue MaxDepth(const SpaceProfile& space) {
  auto& deepest = space.Running<uint64_t>();
  for (const auto& [id, method] : space.methods) deepest = std::max(deepest, method.deepest);
  return deepest;
}

MetricValue Exceptions(const SpaceProfile& space) { return Sum(space, &MethodProfile::exceptions); }

MetricValue ExceptionDensity(const SpaceProfile& space) {
  return space.Density(Sum(space, &MethodProfile::exceptions));
}

bool IsDynamicCall(const Instruction& instruction, const ConstantPool& /*pool*/) {
  return instruction.opcode == Opcode::kInvokedynamic;
}

const RegisterMetric kControlMetrics(
    RegisterMetric::kRunningTotals,
    {
        DensityOf("control.branchDensity.value", "conditional branches", IsBranch),
        {"control.branchTakenRate.value",
         Unit::kShare,
         "share of conditional branches that jumped",
         {kNeedInstructions},
         ShareOfBranches<&MethodProfile::branches_taken>},
        {"control.branchChangeRate.value",
         Unit::kShare,
         "share of conditional branches that went the other way last time on their thread",
         {kNeedInstructionOrder},
         ShareOfBranches<&MethodProfile::branches_changed>},
        {"control.blockLength.value",
         Unit::kMean,
         "bytecodes executed per basic block entered",
         {kNeedInstructions},
         BlockLength},
        {"control.callDepth.value",
         Unit::kMean,
         "mean number of frames on the stack at a method entry",
         {kNeedEntries, kNeedExits},
         MeanDepth},
        {"control.maxCallDepth.value",
         Unit::kCount,
         "the most frames on the stack at a method entry",
         {kNeedEntries, kNeedExits},
         MaxDepth},
        {"control.exceptions.value",
         Unit::kCount,
         "exceptions thrown",
         {kNeedExceptions},
         Exceptions},
        {"control.exceptionDensity.value",
         Unit::kDensity,
         "exceptions thrown",
         {kNeedExceptions},
         ExceptionDensity},
        DensityOf("control.invokedynamicDensity.value", "invokedynamic", IsDynamicCall),
    });

}  // namespace
}  // namespace startrail
