// What each method spent itself. This needs only the profile, which is far quicker to count than
// call stacks are to follow. It has no times.
#pragma once

#include <vector>

#include "tools/analyses/costs.h"
#include "tools/analyses/labels.h"
#include "tools/analyzer/model/profile.h"

namespace startrail {

// By label, added to `costs`. The first is for the methods that get none.
inline std::vector<Costs> OwnCosts(const Profile& profile, Labels& labels,
                                   std::vector<Costs> costs = {}) {
  costs.resize(labels.size());
  const auto add = [&](MethodId method, const Costs& more) {
    const Labels::Id id = labels.Of(method);
    costs.resize(labels.size());
    costs[id] += more;
  };
  for (const auto& [id, method] : profile.methods) add(id, {method.entries, method.instructions});
  for (const AllocationProfile& allocation : profile.allocations) {
    add(allocation.site.method, {.objects = allocation.objects, .bytes = allocation.bytes});
  }
  return costs;
}

}  // namespace startrail
