// How much code was loaded, how much of it ran, and how much of that was hot.
#include <map>

#include "tools/analyzer/pipeline/metric.h"

namespace startrail {
namespace {

uint64_t LoadedMethods(const SpaceProfile& space) {
  uint64_t methods = 0;
  for (const ClassId id : space.class_loads) {
    if (const ClassFile* file = space.program.FileOf(id)) methods += file->methods.size();
  }
  return space.Total(methods);
}

uint64_t Load(const SpaceProfile& space) {
  uint64_t instructions = 0;
  for (const ClassId id : space.class_loads) instructions += space.program.InstructionsIn(id);
  return space.Total(instructions);
}

Weights ByInstruction(const SpaceProfile& space) {
  return space.CountsOf([](const Instruction&, const ConstantPool&) { return true; });
}

Weights ByMethod(const SpaceProfile& space) {
  auto& weights = space.Running<Weights>();
  for (const auto& [id, method] : space.methods) weights.Add(method.instructions);
  return weights;
}

Weights ByClass(const SpaceProfile& space) {
  std::map<ClassId, uint64_t> classes;
  for (const auto& [id, method] : space.methods) {
    classes[space.program.Method(id).class_id] += method.instructions;
  }
  auto& weights = space.Running<Weights>();
  for (const auto& [id, instructions] : classes) weights.Add(instructions);
  return weights;
}

uint64_t Run(const SpaceProfile& space) { return space.Total(space.Ran().size()); }

struct LoadAndRun {
  uint64_t load = 0;
  uint64_t run = 0;
};

// Leaves out code that ran but whose loading is not in the trace: that of a redefined class, or
// of one loaded in a part that was not read.
LoadAndRun CoveredCode(const SpaceProfile& space) {
  LoadAndRun coverage{Load(space)};
  for (const ClassId id : space.class_loads) {
    const ClassFile* file = space.program.FileOf(id);
    if (file == nullptr) continue;
    const MethodId first = space.program.Class(id).first_method;
    const MethodId end{static_cast<uint64_t>(first) + file->methods.size()};
    for (auto method = space.methods.lower_bound(first);
         method != space.methods.end() && method->first < end; ++method) {
      for (const uint64_t count : method->second.counts) coverage.run += count != 0 ? 1 : 0;
    }
  }
  return {coverage.load, space.Total(coverage.run)};
}

MetricValue DeadCode(const SpaceProfile& space) {
  const auto [load, run] = space.Shared(CoveredCode);
  return load - run;
}

MetricValue CodeCoverage(const SpaceProfile& space) {
  const auto [load, run] = space.Shared(CoveredCode);
  return Divide(run, load);
}

using Weigh = Weights (*)(const SpaceProfile&);

Metric HotValue(const std::string& name, const std::string& items, Weigh weigh) {
  return {name + ".value",
          Unit::kCount,
          "the fewest " + items + " that make up 90% of the bytecodes executed",
          {kNeedInstructions},
          [weigh](const SpaceProfile& space) { return space.Shared(weigh).HotSetSize(); }};
}

Metric HotShare(const std::string& name, const std::string& items, Weigh weigh) {
  return {name + ".percentile",
          Unit::kShare,
          name + ".value over the number of " + items + " executed at all",
          {kNeedInstructions},
          [weigh](const SpaceProfile& space) { return HotPercentile(space.Shared(weigh)); }};
}

const RegisterMetric kSizeMetrics(RegisterMetric::kRunningTotals,
                                  {
                                      {"size.loadedClasses.value",
                                       Unit::kCount,
                                       "classes loaded",
                                       {kNeedClassTotal},
                                       &SpaceProfile::classes},
                                      {"size.loadedMethods.value",
                                       Unit::kCount,
                                       "methods in the classes loaded",
                                       {kNeedLoadedClasses, kNeedInstructions},
                                       LoadedMethods},
                                      {"size.load.value",
                                       Unit::kCount,
                                       "instructions in the classes loaded",
                                       {kNeedLoadedClasses, kNeedInstructions},
                                       Load},
                                      {"size.run.value",
                                       Unit::kCount,
                                       "distinct instructions executed",
                                       {kNeedInstructions},
                                       Run},
                                      {"size.deadCode.value",
                                       Unit::kCount,
                                       "instructions loaded and never executed",
                                       {kNeedLoadedClasses, kNeedInstructions},
                                       DeadCode},
                                      {"size.codeCoverage.value",
                                       Unit::kShare,
                                       "share of the loaded instructions that were executed",
                                       {kNeedLoadedClasses, kNeedInstructions},
                                       CodeCoverage},
                                      HotValue("size.hot", "instructions", ByInstruction),
                                      HotShare("size.hot", "instructions", ByInstruction),
                                      HotValue("size.hotMethods", "methods", ByMethod),
                                      HotShare("size.hotMethods", "methods", ByMethod),
                                      HotValue("size.hotClasses", "classes", ByClass),
                                      HotShare("size.hotClasses", "classes", ByClass),
                                  });

}  // namespace
}  // namespace startrail
