// How long objects live.
#include <functional>
#include <numeric>
#include <string>
#include <utility>

#include "tools/analyzer/pipeline/metric.h"

namespace startrail {
namespace {

MetricValue PerDeath(double sum, const DeathProfile& objects) {
  const uint64_t deaths =
      std::accumulate(objects.deaths.begin(), objects.deaths.end(), uint64_t{0});
  return deaths == 0 ? Ratio() : sum / static_cast<double>(deaths);
}

MetricValue MeanLifetime(const DeathProfile& objects) {
  return PerDeath(objects.lifetime_sum, objects);
}

MetricValue MeanDrag(const DeathProfile& objects) { return PerDeath(objects.drag_sum, objects); }

MetricValue LifetimeBins(const DeathProfile& objects) {
  return MakeBins(0, kLifetimeBounds, objects.deaths);
}

MetricValue SurvivalRate(const LifetimeProfile& objects) {
  return Divide(objects.survived, objects.met_collection);
}

MetricValue LiveSize(const LifetimeProfile& objects) {
  return objects.live_bytes ? MetricValue(*objects.live_bytes) : Ratio();
}

Metric OfLifetimes(std::string name, Unit unit, std::string definition,
                   const std::function<MetricValue(const LifetimeProfile&)>& compute) {
  return {.name = std::move(name),
          .unit = unit,
          .definition = std::move(definition),
          .needs = {kLifetimeNeeds.begin(), kLifetimeNeeds.end()},
          .compute =
              [compute](const SpaceProfile& space) {
                return compute(space.lifetimes[static_cast<size_t>(space.space)]);
              },
          .uses = {"transformers.lifetimes"},
          .optional = true};
}

// A death is found long after its time, so an interval has none.
Metric OfDeaths(std::string name, Unit unit, std::string definition,
                MetricValue (*compute)(const DeathProfile&)) {
  return {.name = std::move(name),
          .unit = unit,
          .definition = std::move(definition),
          .needs = {{"ObjectGraph"}},
          .compute =
              [compute](const SpaceProfile& space) {
                return compute(space.whole_run
                                   ? space.exact_lifetimes[static_cast<size_t>(space.space)]
                                   : DeathProfile());
              },
          .uses = {"transformers.deaths"},
          .optional = true};
}

const RegisterMetric kObjectsMetrics(
    RegisterMetric::kRunningTotals,
    {
        OfLifetimes("objects.lifetime.value", Unit::kMean,
                    "mean bytes allocated until an object is freed; depends on collector and heap",
                    MeanLifetime),
        OfLifetimes("objects.lifetime.bin", Unit::kShare, "objects freed, by that lifetime",
                    LifetimeBins),
        OfLifetimes("objects.survivalRate.value", Unit::kShare,
                    "share of objects that outlive their first collection; depends on the same",
                    SurvivalRate),
        OfLifetimes("objects.liveSize.value", Unit::kCount,
                    "the most bytes that a collection left; depends on the same", LiveSize),
        OfDeaths("objects.exactLifetime.value", Unit::kMean,
                 "mean lifetime of the objects that died, the same for any collector and heap",
                 MeanLifetime),
        OfDeaths("objects.exactLifetime.bin", Unit::kShare, "objects that died, by that lifetime",
                 LifetimeBins),
        OfDeaths("objects.drag.value", Unit::kMean, "mean part of that lifetime after the last use",
                 MeanDrag),
    });

}  // namespace
}  // namespace startrail
