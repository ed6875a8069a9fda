#include "tools/viewer/index/event_table.h"

#include <algorithm>
#include <array>
#include <tuple>

namespace startrail::viewer {

uint32_t Groups::Intern(std::string name) {
  const auto [group, added] = by_name.try_emplace(name, names.size());
  if (added) names.push_back(std::move(name));
  return group->second;
}

Key EventTable::Pair(uint64_t first, uint64_t second) {
  if (const auto found = pairs_.find(std::pair(first, second)); found != pairs_.end())
    return found->second;
  std::tie(first, second) = first_namesakes(first, second);
  const auto [found, added] = pairs_.try_emplace(std::pair(first, second), keys_);
  if (added) Append(std::array{first, second});
  return found->second;
}

Key EventTable::Tuple(const std::vector<uint64_t>& values) {
  if (const auto found = tuples_.find(values); found != tuples_.end()) return found->second;
  const std::vector<uint64_t> kept =
      tuples_.size() < kMaxTuples ? values : std::vector<uint64_t>(columns_, kOther);
  const auto [found, added] = tuples_.try_emplace(kept, keys_);
  if (added) Append(kept);
  return found->second;
}

Key EventTable::Append(std::span<const uint64_t> values) {
  values_.insert(values_.end(), values.begin(), values.end());
  return keys_++;
}

const Dimension* EventTable::FindDimension(std::string_view dimension) const {
  for (const Dimension& candidate : dimensions) {
    if (candidate.name == dimension) return &candidate;
  }
  return nullptr;
}

std::optional<SeriesId> EventTable::FindMeasure(std::string_view measure) const {
  for (const Measure& candidate : measures) {
    if (candidate.name == measure) return candidate.series;
  }
  return std::nullopt;
}

const Groups& EventTable::GroupsOf(const Dimension& dimension) {
  Groups& groups = groups_[dimension.name];
  absl::flat_hash_map<uint64_t, uint32_t> by_value;
  for (Key key = groups.of_key.size(); key < keys_; ++key) {
    const uint64_t value = ValueOf(key, dimension.column);
    const auto [group, added] = by_value.try_emplace(value);
    if (added)
      group->second = groups.Intern(value == kOther ? "(other)" : dimension.name_of(value));
    groups.of_key.push_back(group->second);
  }
  return groups;
}

const std::vector<uint8_t>& EventTable::ApplicationKeys() {
  auto owner = std::ranges::find(dimensions, "Method", &Dimension::entity);
  if (owner == dimensions.end()) owner = std::ranges::find(dimensions, "Class", &Dimension::entity);
  if (owner == dimensions.end() || !owner->is_application) return application_keys_;
  for (Key key = application_keys_.size(); key < keys_; ++key) {
    const uint64_t value = ValueOf(key, owner->column);
    // What a limit has lumped together may be the application's.
    application_keys_.push_back(value == kOther || owner->is_application(value));
  }
  return application_keys_;
}

}  // namespace startrail::viewer
