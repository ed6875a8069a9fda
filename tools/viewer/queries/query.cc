#include "tools/viewer/queries/query.h"

#include <algorithm>
#include <cstdlib>

namespace startrail::viewer {
namespace {

void AddHighlight(const Query& query, Answer& answer) {
  const Slices& slices = query.highlight->slices();
  const Groups& groups = query.GroupsBy("by");
  const std::vector<int64_t> totals = query.highlight->Totals(query.table, query.series(), groups);
  std::vector<int64_t> selected;
  for (const std::string& name : answer.rows) {
    const auto group = groups.by_name.find(name);
    selected.push_back(group == groups.by_name.end() ? 0 : totals[group->second]);
  }
  answer.data.Add("selected", selected).Add("selectedRange", std::array{slices.begin, slices.end});
}

}  // namespace

std::string Settings::Text(const std::string& name) const {
  const auto found = texts.find(name);
  return found == texts.end() ? "" : found->second;
}

uint64_t Settings::Number(const std::string& name, uint64_t absent) const {
  const auto found = numbers.find(name);
  return found == numbers.end() ? absent : found->second;
}

std::optional<Axis> FindAxis(const std::string& name) {
  const auto* found = std::ranges::find(kAxisNames, name);
  if (found == kAxisNames.end()) return std::nullopt;
  return static_cast<Axis>(found - kAxisNames.begin());
}

const Groups& Query::GroupsBy(const std::string& setting) const {
  const Dimension* dimension = table.FindDimension(settings.Text(setting));
  return index.catalog().GroupsOf(table, dimension ? *dimension : table.dimensions.front());
}

SeriesId Query::series() const {
  return table.FindMeasure(settings.Text("measure")).value_or(table.measures.front().series);
}

Axis Query::axis() const { return FindAxis(settings.Text("axis")).value_or(kSteps); }

std::vector<Column> ColumnsOf(const Slices& slices, Axis along, size_t count) {
  const uint64_t length = std::max<uint64_t>(slices.end[along] - slices.begin[along], 1);
  std::vector<Column> columns;
  size_t last_bin = SIZE_MAX;
  for (const TimeBucket* bucket : slices.buckets) {
    const unsigned __int128 start = bucket->begin[along] - slices.begin[along];
    const size_t bin = std::min<uint64_t>(start * count / length, count - 1);
    if (std::exchange(last_bin, bin) != bin) columns.emplace_back().begin = bucket->begin;
    columns.back().end = bucket->end;
    columns.back().buckets.push_back(bucket);
  }
  return columns;
}

std::vector<uint32_t> Query::PickRows(const Groups& groups,
                                      const std::vector<int64_t>& weights) const {
  std::vector<uint32_t> picked;
  for (uint32_t group = 0; group < weights.size(); ++group) {
    if (weights[group] == 0) continue;
    if (rows == nullptr || std::ranges::binary_search(*rows, groups.names[group])) {
      picked.push_back(group);
    }
  }
  const size_t kept =
      rows != nullptr ? picked.size() : std::min(picked.size(), settings.Number("rows", 100));
  std::partial_sort(picked.begin(), picked.begin() + kept, picked.end(), [&](size_t a, size_t b) {
    if (weights[a] != weights[b]) return weights[a] > weights[b];
    return groups.names[a] < groups.names[b];
  });
  picked.resize(kept);
  return picked;
}

std::vector<TracePosition> EdgesOf(const std::vector<Column>& columns) {
  std::vector<TracePosition> edges;
  edges.reserve(columns.size() + 1);
  for (const Column& column : columns) edges.push_back(column.begin);
  if (!columns.empty()) edges.push_back(columns.back().end);
  return edges;
}

uint32_t RowNumbers::Of(uint32_t group) {
  const auto [number, added] = numbers_.try_emplace(group, names_.size());
  if (added) names_.push_back(groups_.names[group]);
  return number->second;
}

absl::StatusOr<Answer> Ask(const std::string& name, const Query& query) {
  static const std::map<std::string, absl::StatusOr<Answer> (*)(const Query&)> queries = {
      {"totals", AskTotals},     {"pairs", AskPairs},   {"series", AskSeries},
      {"timeline", AskTimeline}, {"flame", AskFlame},   {"stacks", AskStacks},
      {"methods", AskMethods},   {"events", AskEvents}, {"dotplot", AskDotplot},
      {"metrics", AskMetrics},   {"phases", AskPhases}};
  const auto found = queries.find(name);
  if (found == queries.end()) return absl::InvalidArgumentError("There is no query " + name + ".");
  absl::StatusOr<Answer> answer = found->second(query);
  if (!answer.ok()) return answer;
  const Slices& slices = query.scope.slices();
  const Mask::Fit fit = answer->fit ? *answer->fit : query.scope.EntityMaskOf(query.table).fit;
  std::string unmatched = query.scope.Unmatched();
  if (unmatched.empty() && query.highlight != nullptr) unmatched = query.highlight->Unmatched();
  answer->data.Add("rows", answer->rows)
      .Add("range", std::array{slices.begin, slices.end})
      .Add("widened", slices.widened)
      .Add("coarse", slices.coarse)
      .Add("unfiltered", fit == Mask::kNone)
      .Add("byMethod", fit == Mask::kByMethod)
      .Add("applicationOnly", query.scope.application_only())
      .Add("unmatched", unmatched);
  if (query.highlight != nullptr) AddHighlight(query, *answer);
  return answer;
}

}  // namespace startrail::viewer
