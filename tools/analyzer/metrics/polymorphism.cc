// How many receiver classes, and how many target methods, virtual call sites see.
#include <algorithm>
#include <array>
#include <map>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/container/inlined_vector.h"
#include "tools/analyzer/pipeline/metric.h"

namespace startrail {
namespace {

bool IsVirtualCall(const Instruction& instruction, const ConstantPool& /*pool*/) {
  return instruction.opcode == Opcode::kInvokevirtual ||
         instruction.opcode == Opcode::kInvokeinterface;
}

MetricValue VirtualCalls(const SpaceProfile& space) { return space.Executed(IsVirtualCall); }
MetricValue CallSites(const SpaceProfile& space) { return space.CountsOf(IsVirtualCall).items(); }

const RegisterMetric kCallMetrics(RegisterMetric::kRunningTotals,
                                  {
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
                                      DensityOf("polymorphism.invokeDensity.value",
                                                "invokevirtual and invokeinterface", IsVirtualCall),
                                  });

constexpr std::array<uint64_t, 2> kArityBounds = {1, 2};

using ByArity = std::array<uint64_t, kArityBounds.size() + 1>;

struct Arities {
  ByArity sites{};
  ByArity calls{};
  uint64_t misses = 0;
};

// What a site has seen so far. No bin tells more kinds apart than it keeps.
struct SiteKinds {
  absl::InlinedVector<ClassId, kArityBounds.size() + 1> kinds;
  uint64_t calls = 0;
};

uint64_t Total(const ByArity& counts) { return counts[0] + counts[1] + counts[2]; }
Ratio Polymorphic(const ByArity& counts) { return Divide(counts[1] + counts[2], Total(counts)); }

// `classify` says which receivers count as the same at a site.
template <typename Classify>
Arities CountArities(const SpaceProfile& space, const Classify& classify) {
  auto& arities = space.Running<Arities>();
  auto& open_sites = space.Running<std::map<Site, SiteKinds>>();
  for (const auto& [site, changes] : space.call_sites) {
    std::map<ClassId, ClassId> kinds;
    const auto kind_of = [&, &site = site](ClassId receiver) {
      const auto [kind, added] = kinds.try_emplace(receiver);
      if (added) kind->second = classify(site, receiver);
      return kind->second;
    };
    // Most sites see one class, and need no search.
    const auto [found, is_new] = open_sites.try_emplace(site);
    const bool single = is_new && space.Ends(site.method) && changes.size() == 1 &&
                        changes[0].from == ClassId::kNone;
    SiteKinds& seen = found->second;
    for (const ReceiverChange& change : changes) {
      const ClassId kind = single ? change.to : kind_of(change.to);
      if (seen.kinds.size() < arities.sites.size() && !absl::c_linear_search(seen.kinds, kind))
        seen.kinds.push_back(kind);
      seen.calls += change.calls;
      if (change.from == ClassId::kNone || kind_of(change.from) != kind)
        arities.misses += change.changes;
    }
  }
  std::erase_if(open_sites, [&](const auto& entry) {
    const auto& [site, seen] = entry;
    if (!space.Ends(site.method)) return false;
    ++arities.sites[seen.kinds.size() - 1];
    arities.calls[seen.kinds.size() - 1] += seen.calls;
    return true;
  });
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
      RegisterMetric::kRunningTotals,
      {
          metric(
              "Arity.bin", "call sites by number of " + kinds,
              [](const Arities& a) -> MetricValue { return MakeBins(1, kArityBounds, a.sites); }),
          metric(
              "ArityCalls.bin", "calls by their site's number of " + kinds,
              [](const Arities& a) -> MetricValue { return MakeBins(1, kArityBounds, a.calls); }),
          metric("PolyDensity.value", "share of call sites with several " + kinds,
                 [](const Arities& a) -> MetricValue { return Polymorphic(a.sites); }),
          metric("PolyDensityCalls.value", "share of calls at sites with several " + kinds,
                 [](const Arities& a) -> MetricValue { return Polymorphic(a.calls); }),
          metric("CacheMissRate.value",
                 "share of calls that miss a per-thread, one-entry cache of " + kinds,
                 [](const Arities& a) -> MetricValue { return Divide(a.misses, Total(a.calls)); }),
      }};
}

const RegisterMetric kReceiverMetrics =
    RegisterArities("polymorphism.receiver", "receiver classes", ByReceiver);
const RegisterMetric kTargetMetrics =
    RegisterArities("polymorphism.target", "target methods", ByTarget);

}  // namespace
}  // namespace startrail
