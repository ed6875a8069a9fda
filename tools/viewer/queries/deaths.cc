#include "tools/viewer/queries/deaths.h"

#include <cmath>
#include <vector>

#include "tools/graph/site_deaths.h"
#include "tools/viewer/index/names.h"

namespace startrail::viewer {
namespace {

class DeathsOperation : public GraphWithoutUses {
 public:
  explicit DeathsOperation(const SpaceRule& spaces) : spaces_(spaces) {}

  void Finish(const TraceView& /*trace*/, const Profile& /*profile*/,
              const Coverage& /*coverage*/) override {
    const DeathsBySite found = FindDeaths(*this, /*with_medians=*/true);
    std::vector<JsonObject> sites;
    for (const SiteDeaths& site : found.sites) sites.push_back(Describe(site));
    answer.Add("sites", sites).Add("notice", EscapeText(std::string(found.status.message())));
  }

  JsonObject answer;

 private:
  JsonObject Describe(const SiteDeaths& site) const {
    const Lifetimes& lifetimes = site.lifetimes;
    const Label& method = site.place.method;
    return JsonObject()
        .Add("method", DisplayName(method.class_name + "." + method.method + method.descriptor))
        .Add("offset", site.place.offset)
        .Add("line", DisplayName(site.place.FileAndLine()))
        .Add("allocated", DisplayName(site.allocated))
        .Add("own", spaces_.Contains(Space::kApp, site.owner))
        .Add("count", lifetimes.count)
        .Add("bytes", lifetimes.bytes)
        .Add("died", lifetimes.died)
        .Add("mean", std::llround(lifetimes.mean_lifetime().value_or(0)))
        .Add("median", site.median)
        .Add("max", lifetimes.longest)
        .Add("drag", std::llround(lifetimes.mean_drag().value_or(0)))
        .Add("survivors", lifetimes.Survivors());
  }

  const SpaceRule& spaces_;
};

}  // namespace

const absl::StatusOr<JsonObject>& DeathQueries::Ask(const TraceIndex& index) {
  if (answer_) return *answer_;
  DeathsOperation operation(index.spaces());
  absl::Status status = CheckGraph(index.header().schema);
  if (status.ok()) status = index.ReplayAgain(operation);
  return status.ok() ? answer_.emplace(operation.answer) : answer_.emplace(status);
}

}  // namespace startrail::viewer
