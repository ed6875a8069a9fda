#include "tools/viewer/queries/selection.h"

#include <algorithm>

#include "tools/viewer/queries/entity_filter.h"

namespace startrail::viewer {
namespace {

bool IsOfThreads(const Selection::Entities& entities) { return entities.entity == "Thread"; }

}  // namespace

absl::StatusOr<Scope> Scope::Open(TraceIndex& index, const Selection& selection) {
  Scope scope;
  scope.catalog_ = &index.catalog();
  scope.application_only_ = selection.application_only && index.catalog().HasApplicationCode();
  for (const std::optional<Selection::Entities>& entities :
       {selection.entities, selection.search}) {
    if (!entities) continue;
    if (!scope.filters_.empty() && IsOfThreads(*entities) == IsOfThreads(*selection.entities))
      break;
    const auto& filter = scope.filters_.emplace_back(std::make_shared<EntityFilter>(*entities));
    if (!filter->status().ok()) return filter->status();
  }
  Range range{{}, index.end()};
  if (const std::optional<Selection::Time>& time = selection.time) {
    if (index.end()[time->axis] == 0) {
      return absl::InvalidArgumentError("The selection is in " +
                                        std::string(kAxisNames[time->axis]) +
                                        ", of which this trace has none.");
    }
    const absl::StatusOr<TracePosition> begin = index.Locate(time->axis, time->from);
    const absl::StatusOr<TracePosition> end =
        index.Locate(time->axis, std::max(time->from, time->to));
    if (!begin.ok() || !end.ok()) return begin.ok() ? end.status() : begin.status();
    range = {*begin, *end};
    if (!index.can_reread()) range.end = index.BucketEndAfter(*end);
  }
  absl::StatusOr<std::shared_ptr<const Slices>> slices =
      index.Slice(range, selection.time && selection.time->detail);
  if (!slices.ok()) return slices.status();
  scope.slices_ = *std::move(slices);
  return scope;
}

const Selection::Entities* Scope::entities() const {
  for (const auto& filter : filters_) {
    if (!IsOfThreads(filter->entities())) return &filter->entities();
  }
  return nullptr;
}

Mask Scope::EntityMaskOf(EventTable& table) const {
  Mask mask;
  for (const auto& filter : filters_) filter->Narrow(*catalog_, table, mask);
  return mask;
}

Mask Scope::MaskOf(EventTable& table) const {
  Mask mask = EntityMaskOf(table);
  if (!application_only_) return mask;
  const std::vector<uint8_t>& application = table.ApplicationKeys();
  if (mask.keys.empty()) mask.keys = application;
  for (Key key = 0; key < application.size(); ++key) mask.keys[key] &= application[key];
  return mask;
}

std::string Scope::Unmatched() const {
  for (const auto& filter : filters_) {
    if (std::string why = filter->Unmatched(*catalog_); !why.empty()) return why;
  }
  return "";
}

std::vector<int64_t> Scope::Totals(const Mask& mask, SeriesId series, const Groups& groups) const {
  std::vector<int64_t> totals(groups.names.size());
  mask.ForEach(slices_->buckets, series, [&](Key key, ThreadIndex thread_index, int64_t value) {
    totals[groups.Of(key, thread_index)] += value;
  });
  return totals;
}

}  // namespace startrail::viewer
