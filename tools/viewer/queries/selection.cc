#include "tools/viewer/queries/selection.h"

#include <re2/re2.h>

#include "absl/container/flat_hash_set.h"

namespace startrail::viewer {

struct Scope::Pattern {
  explicit Pattern(const std::string& text) : expression(text, RE2::Quiet) {}

  RE2 expression;
};

absl::StatusOr<Scope> Scope::Open(TraceIndex& index, const Selection& selection) {
  Scope scope;
  scope.catalog_ = &index.catalog();
  scope.entities_ = selection.entities;
  if (selection.entities && !selection.entities->pattern.empty()) {
    scope.pattern_ = std::make_shared<Pattern>(selection.entities->pattern);
    if (const RE2& expression = scope.pattern_->expression; !expression.ok()) {
      return absl::InvalidArgumentError("The regular expression is wrong: " + expression.error());
    }
  }
  Range range{{}, index.end()};
  if (const std::optional<Selection::Time>& time = selection.time) {
    if (index.end()[time->axis] == 0) {
      return absl::InvalidArgumentError("The selection is in " +
                                        std::string(kAxisNames[time->axis]) +
                                        ", of which this trace has none.");
    }
    const absl::StatusOr<Mark> begin = index.Locate(time->axis, time->from);
    const absl::StatusOr<Mark> end = index.Locate(time->axis, std::max(time->from, time->to));
    if (!begin.ok() || !end.ok()) return begin.ok() ? end.status() : begin.status();
    range = {*begin, *end};
    if (!index.can_reread()) range.end = index.SegmentEndAfter(*end);
  }
  absl::StatusOr<std::shared_ptr<const Slices>> slices =
      index.Slice(range, selection.time && selection.time->detail);
  if (!slices.ok()) return slices.status();
  scope.slices_ = *std::move(slices);
  return scope;
}

Mask Scope::MaskOf(Subject& subject) const {
  if (!entities_) return {};
  const Dimension* chosen = nullptr;
  for (const Dimension& dimension : subject.dimensions) {
    if (dimension.entity != entities_->entity) continue;
    if (chosen == nullptr || dimension.name == entities_->dimension) chosen = &dimension;
  }
  if (chosen == nullptr) return {false, false, {}};
  const absl::flat_hash_set<std::string> names(entities_->names.begin(), entities_->names.end());
  const Groups& groups = catalog_->GroupsOf(subject, *chosen);
  std::vector<uint8_t> picked;
  picked.reserve(groups.names.size());
  for (const std::string& name : groups.names) {
    picked.push_back(
        (names.empty() || names.contains(name)) &&
        (!pattern_ || RE2::PartialMatch(name, pattern_->expression) != entities_->exclude));
  }
  Mask mask{true, groups.by_lane, {}};
  mask.passes.reserve(groups.of_key.size());
  for (const uint32_t group : groups.of_key) mask.passes.push_back(picked[group]);
  return mask;
}

std::vector<int64_t> Scope::Totals(Subject& subject, SeriesId series, const Groups& groups) const {
  const Mask mask = MaskOf(subject);
  std::vector<int64_t> totals(groups.names.size());
  for (const Segment* segment : slices_->segments) {
    segment->ForEach(series, [&](Key key, Lane lane, int64_t value) {
      if (mask.Has(key, lane)) totals[groups.Of(key, lane)] += value;
    });
  }
  return totals;
}

}  // namespace startrail::viewer
