// How many receiver classes, and how many target methods, virtual call sites see.
#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <string>

#include "tools/analyzer/pipeline/metric.h"

namespace startrail {
namespace {

bool IsVirtualCall(const Instruction& instruction, const ConstantPool& /*pool*/) {
  return instruction.opcode == Opcode::kInvokevirtual ||
         instruction.opcode == Opcode::kInvokeinterface;
}

MetricValue VirtualCalls(const SpaceProfile& space) { return space.Executed(IsVirtualCall); }
MetricValue CallSites(const SpaceProfile& space) {
  return uint64_t{space.CountsOf(IsVirtualCall).size()};
}

const RegisterMetric kCallMetrics({
    {"polymorphism.calls.value",
     Unit::kCount,
     "invokevirtual and invokeinterface executed",
     {kNeedInstructions},
     VirtualCalls},
    {"polymorphism.callSites.value",
     Unit::kCount,
     "distinct such instructions executed",
     {kNeedInstructions},
     CallSites},
    DensityOf("polymorphism.invokeDensity.value", "invokevirtual and invokeinterface",
              IsVirtualCall),
});

constexpr std::array<uint64_t, 2> kArityBounds = {1, 2};

using ByArity = std::array<uint64_t, kArityBounds.size() + 1>;

struct Arities {
  ByArity sites{};
  ByArity calls{};
  uint64_t misses = 0;
};

uint64_t Total(const ByArity& counts) { return counts[0] + counts[1] + counts[2]; }
Ratio Polymorphic(const ByArity& counts) { return Divide(counts[1] + counts[2], Total(counts)); }

// `classify` says which receivers count as the same at a site.
template <typename Classify>
Arities CountArities(const SpaceProfile& space, const Classify& classify) {
  Arities arities;
  for (const auto& [site, changes] : space.call_sites) {
    std::map<ClassId, ClassId> kinds;
    const auto kind_of = [&, &site = site](ClassId receiver) {
      const auto [kind, added] = kinds.try_emplace(receiver);
      if (added) kind->second = classify(site, receiver);
      return kind->second;
    };
    // Most sites see one class, and need no search.
    const bool single = changes.size() == 1 && changes[0].from == ClassId::kNone;
    std::set<ClassId> distinct;
    for (const ReceiverChange& change : changes)
      distinct.insert(single ? change.to : kind_of(change.to));
    const size_t bin = std::min(distinct.size(), arities.sites.size()) - 1;
    ++arities.sites[bin];
    for (const ReceiverChange& change : changes) {
      arities.calls[bin] += change.calls;
      if (change.from == ClassId::kNone || kind_of(change.from) != kind_of(change.to)) {
        arities.misses += change.changes;
      }
    }
  }
  return arities;
}

Arities ByReceiver(const SpaceProfile& space) {
  return CountArities(space, [](Site /*site*/, ClassId receiver) { return receiver; });
}

Arities ByTarget(const SpaceProfile& space) {
  return CountArities(
      space, [&](Site site, ClassId receiver) { return space.hierarchy->Target(site, receiver); });
}

RegisterMetric RegisterArities(const std::string& prefix, const std::string& kinds,
                               Arities (*measure)(const SpaceProfile&)) {
  const auto metric = [&](const char* name, const std::string& definition,
                          MetricValue (*pick)(const Arities&)) -> Metric {
    return {
        prefix + name, Unit::kShare, definition, {kNeedReceivers}, [=](const SpaceProfile& space) {
          return pick(space.Shared(measure));
        }};
  };
  return {
      metric("Arity.bin", "call sites by number of " + kinds,
             [](const Arities& a) -> MetricValue { return MakeBins(1, kArityBounds, a.sites); }),
      metric("ArityCalls.bin", "calls by their site's number of " + kinds,
             [](const Arities& a) -> MetricValue { return MakeBins(1, kArityBounds, a.calls); }),
      metric("PolyDensity.value", "share of call sites with several " + kinds,
             [](const Arities& a) -> MetricValue { return Polymorphic(a.sites); }),
      metric("PolyDensityCalls.value", "share of calls at sites with several " + kinds,
             [](const Arities& a) -> MetricValue { return Polymorphic(a.calls); }),
      metric("CacheMissRate.value",
             "share of calls that miss a per-thread, one-entry cache of " + kinds,
             [](const Arities& a) -> MetricValue { return Divide(a.misses, Total(a.calls)); }),
  };
}

const RegisterMetric kReceiverMetrics =
    RegisterArities("polymorphism.receiver", "receiver classes", ByReceiver);
const RegisterMetric kTargetMetrics =
    RegisterArities("polymorphism.target", "target methods", ByTarget);

}  // namespace
}  // namespace startrail
