#include "tools/viewer/index/site_table.h"

#include "tools/viewer/index/names.h"

namespace startrail::viewer {

SiteTable::Site& SiteTable::EndOf(Token token) {
  const Path& path = tables_[token];
  const bool placed = tables_.HasOffset(token);
  return At(PackSite(path.method, placed ? std::optional(path.offset) : std::nullopt));
}

SiteTable::Site& SiteTable::At(uint64_t packed) {
  Site*& site = by_packed_[packed];
  if (site == nullptr) {
    site = &sites_.emplace_back();
    site->packed = packed;
  }
  return *site;
}

void SiteTable::Vary(const Site& site, SeriesId misses, const Target& target) {
  first_targets_.push_back({site.packed, misses, target.id});
  varied_.push_back(&target);
}

void SiteTable::Restore(const SiteTarget& last, Catalog& catalog) {
  Site& site = At(last.site);
  const auto set = [&](Target& target, EventTable& table) {
    target.id = last.id;
    target.key = table.Pair(last.site, last.id);
  };
  if (last.misses == kCallMisses) set(site.call, catalog.calls());
  if (last.misses == kReceiverMisses) set(site.receiver, catalog.receivers());
  if (last.misses == kObjectMisses) set(site.object, catalog.objects());
}

void SiteTable::StartEra(absl::FunctionRef<bool(MethodId)> keeps) {
  by_token_ = {};
  first_targets_.clear();
  varied_.clear();
  std::erase_if(sites_, [&](const Site& site) {
    return site.packed != 0 && !keeps(MethodOfSite(site.packed));
  });
  by_packed_.clear();
  for (Site& site : sites_) {
    for (Target* target : {&site.call, &site.receiver, &site.object}) target->varies = false;
    by_packed_[site.packed] = &site;
  }
  if (!keeps(MethodId::kNone)) root() = {};
}

}  // namespace startrail::viewer
