#include "tools/graph/graph_sites.h"

#include <algorithm>
#include <utility>

namespace startrail {

bool ForgottenCode::Has(uint32_t site) const {
  const auto found = std::ranges::upper_bound(methods, site, {}, &MethodSites::end);
  return found != methods.end() && found->first <= site;
}

const MethodSites* GraphSites::Find(uint32_t site) const {
  const auto found = methods_.upper_bound(site);
  return found != methods_.end() && found->second.first <= site ? &found->second : nullptr;
}

Site GraphSites::SiteOf(uint32_t site) const {
  const MethodSites* const sites = Find(site);
  return sites == nullptr ? Site() : Site{sites->method, site - sites->first};
}

uint64_t GraphSites::NumberOf(uint32_t site) const {
  const MethodSites* const sites = Find(site);
  return sites == nullptr ? site : sites->first_number + (site - sites->first);
}

std::vector<MethodSites> GraphSites::Overlapping(const MethodSites& sites) const {
  std::vector<MethodSites> found;
  for (auto at = methods_.upper_bound(sites.first);
       at != methods_.end() && at->second.first < sites.end; ++at)
    found.push_back(at->second);
  return found;
}

std::vector<MethodSites> GraphSites::Of(const absl::flat_hash_set<ClassId>& classes) const {
  std::vector<MethodSites> found;
  for (const auto& [end, sites] : methods_) {
    if (classes.contains(sites.owner)) found.push_back(sites);
  }
  return found;
}

void GraphSites::Add(MethodSites sites) {
  sites.first_number = std::exchange(next_number_, next_number_ + (sites.end - sites.first));
  methods_[sites.end] = sites;
}

void GraphSites::Remove(const MethodSites& sites) {
  fields_.Clear(sites.first, sites.end);
  methods_.erase(sites.end);
}

}  // namespace startrail
