// How long objects live.
#include <numeric>
#include <string>
#include <utility>

#include "tools/analyzer/pipeline/metric.h"

namespace startrail {
namespace {

MetricValue MeanLifetime(const LifetimeProfile& objects) {
  const uint64_t deaths =
      std::accumulate(objects.deaths.begin(), objects.deaths.end(), uint64_t{0});
  return deaths == 0 ? Ratio() : objects.lifetime_sum / static_cast<double>(deaths);
}

MetricValue LifetimeBins(const LifetimeProfile& objects) {
  return MakeBins(0, kLifetimeBounds, objects.deaths);
}

MetricValue SurvivalRate(const LifetimeProfile& objects) {
  return Divide(objects.survived, objects.met_collection);
}

MetricValue LiveSize(const LifetimeProfile& objects) {
  return objects.live_bytes ? MetricValue(*objects.live_bytes) : Ratio();
}

Metric OfLifetimes(std::string name, Unit unit, std::string definition,
                   MetricValue (*compute)(const LifetimeProfile&)) {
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

const RegisterMetric kObjectsMetrics({
    OfLifetimes("objects.lifetime.value", Unit::kMean,
                "mean lifetime of the objects freed, in bytes allocated meanwhile", MeanLifetime),
    OfLifetimes("objects.lifetime.bin", Unit::kShare, "objects freed, by that lifetime",
                LifetimeBins),
    OfLifetimes("objects.survivalRate.value", Unit::kShare,
                "share of objects that outlive their first collection", SurvivalRate),
    OfLifetimes("objects.liveSize.value", Unit::kCount, "the most bytes that a collection left",
                LiveSize),
});

}  // namespace
}  // namespace startrail
