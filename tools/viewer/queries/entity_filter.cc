#include "tools/viewer/queries/entity_filter.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "spec/diagnostics.h"
#include "tools/viewer/index/names.h"

namespace startrail::viewer {
namespace {

// The one that is `preferred`, or else the first.
const Dimension* DimensionOf(const EventTable& table, const std::string& entity,
                             const std::string& preferred) {
  const Dimension* chosen = nullptr;
  for (const Dimension& dimension : table.dimensions) {
    if (dimension.entity != entity) continue;
    if (chosen == nullptr || dimension.name == preferred) chosen = &dimension;
  }
  return chosen;
}

// Calls visit(name), perhaps several times for one name, until it gives true. Gives whether it did.
template <typename Visit>
bool AnyName(Catalog& catalog, const std::string& entity, Visit visit) {
  for (EventTable* table : catalog.tables()) {
    for (const Dimension& dimension : table->dimensions) {
      if (dimension.entity != entity) continue;
      if (std::ranges::any_of(catalog.GroupsOf(*table, dimension).names, visit)) return true;
    }
  }
  return false;
}

// People type neither descriptors nor offsets.
std::string WithoutDescriptor(const std::string& name) { return name.substr(0, name.find('(', 1)); }

std::string Suggest(Catalog& catalog, const std::string& entity, const std::string& typed) {
  absl::flat_hash_set<std::string> known;
  AnyName(catalog, entity, [&](const std::string& name) {
    known.insert(WithoutDescriptor(name));
    return false;
  });
  // Where only an offset or a descriptor is wrong, the nearest name would look the same.
  if (known.contains(WithoutDescriptor(typed))) {
    known.clear();
    AnyName(catalog, entity, [&](const std::string& name) {
      if (WithoutDescriptor(name) == WithoutDescriptor(typed)) known.insert(name);
      return false;
    });
  }
  std::vector<std::string_view> names(known.begin(), known.end());
  std::ranges::sort(names);
  return SuggestName(typed, names);
}

}  // namespace

EntityFilter::EntityFilter(const Selection::Entities& entities)
    : entities_(entities), names_(entities.names.begin(), entities.names.end()) {
  if (!entities.pattern.empty()) expression_.emplace(entities.pattern, RE2::Quiet);
}

absl::Status EntityFilter::status() const {
  if (!expression_ || expression_->ok()) return absl::OkStatus();
  return absl::InvalidArgumentError("The regular expression is wrong: " + expression_->error());
}

// Layouts of version 1 name all lambdas of a class at once.
bool EntityFilter::IsNamed(const std::string& name) const {
  return names_.empty() || names_.contains(name) ||
         (name.find('{') != std::string::npos && names_.contains(WithoutLambdaTarget(name)));
}

bool EntityFilter::Picks(const std::string& name) const {
  return IsNamed(name) &&
         (!expression_ || RE2::PartialMatch(name, *expression_) != entities_.exclude);
}

absl::flat_hash_set<std::string> EntityFilter::MethodsOfPickedSites(Catalog& catalog) const {
  absl::flat_hash_set<std::string> methods;
  AnyName(catalog, "Site", [&](const std::string& site) {
    if (Picks(site)) methods.insert(site.substr(0, site.rfind('@')));
    return false;
  });
  return methods;
}

void EntityFilter::Narrow(Catalog& catalog, EventTable& table, Mask& mask) const {
  const Dimension* chosen = DimensionOf(table, entities_.entity, entities_.dimension);
  absl::flat_hash_set<std::string> holders;
  if (chosen == nullptr && entities_.entity == "Site") {
    chosen = DimensionOf(table, "Method", "");
    holders = MethodsOfPickedSites(catalog);
    mask.fit = Mask::kByMethod;
  }
  if (chosen == nullptr) {
    mask.fit = Mask::kNone;
    return;
  }
  const Groups& groups = catalog.GroupsOf(table, *chosen);
  std::vector<uint8_t> picked;
  picked.reserve(groups.names.size());
  for (const std::string& name : groups.names) {
    picked.push_back(Picks(name) || holders.contains(name));
  }
  std::vector<uint8_t>& passes = groups.by_thread ? mask.threads : mask.keys;
  passes.resize(groups.of_key.size(), 1);
  for (size_t at = 0; at < passes.size(); ++at) passes[at] &= picked[groups.of_key[at]];
}

std::string EntityFilter::Unmatched(Catalog& catalog) const {
  const std::string& entity = entities_.entity;
  const std::string none = "No " + absl::AsciiStrToLower(entity) + " of this trace ";
  if (!AnyName(catalog, entity, [&](const std::string& name) { return IsNamed(name); })) {
    if (names_.empty()) return none + "has an event";
    const std::string& first = entities_.names.front();
    return absl::StrCat(none, "is ", Quote(first),
                        names_.size() > 1 ? " or another selected name" : "",
                        Suggest(catalog, entity, first));
  }
  const auto matches = [&](const std::string& name) {
    return IsNamed(name) && RE2::PartialMatch(name, *expression_);
  };
  if (!expression_ || AnyName(catalog, entity, matches)) return "";
  const std::string& typed = entities_.pattern;
  if (!names_.empty()) return "None of the selected names matches " + Quote(typed);
  const auto holds = [&](const std::string& name) { return name.find(typed) != std::string::npos; };
  // A pasted name has characters, such as $, that mean something else here.
  if (AnyName(catalog, entity, holds)) {
    return absl::StrCat(none, "matches ", Quote(typed), "; for that very text, type ",
                        RE2::QuoteMeta(typed));
  }
  const std::string plain = absl::StrReplaceAll(typed, {{".*", "*"}, {"\\", ""}, {"^", ""}});
  return absl::StrCat(none, "matches ", Quote(typed), Suggest(catalog, entity, plain));
}

}  // namespace startrail::viewer
