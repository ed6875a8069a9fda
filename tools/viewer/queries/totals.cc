// Sums over the whole scope: by one dimension, by two, and the metrics.
#include <algorithm>
#include <numeric>

#include "tools/analyzer/operations/metric_formats.h"
#include "tools/viewer/queries/query.h"

namespace startrail::viewer {
namespace {

// Keeps the rows with the greatest sums, each with all of its pairs, until there are `limit` pairs
// or more. The pairs of a row stay in their order.
void KeepWholeRows(std::vector<std::array<int64_t, 3>>& pairs, size_t rows, size_t limit) {
  std::vector<int64_t> sums(rows);
  for (const auto& [row, other, sum] : pairs) sums[row] += sum;
  std::ranges::stable_sort(pairs, {},
                           [&](const auto& pair) { return std::pair(-sums[pair[0]], pair[0]); });
  size_t kept = std::min(limit, pairs.size());
  while (kept > 0 && kept < pairs.size() && pairs[kept][0] == pairs[kept - 1][0]) ++kept;
  pairs.resize(kept);
}

}  // namespace

absl::StatusOr<Answer> AskTotals(const Query& query) {
  const Groups& groups = query.GroupsBy("by");
  const std::vector<int64_t> weights = query.scope.Totals(query.table, query.series(), groups);
  // A row that another trace asks for needs its other amounts, even where this one is zero.
  const SeriesId count = query.table.measures.front().series;
  const std::vector<uint32_t> rows = query.PickRows(
      groups, query.rows != nullptr ? query.scope.Totals(query.table, count, groups) : weights);
  Answer answer;
  for (const uint32_t group : rows) answer.rows.push_back(groups.names[group]);
  std::vector<JsonObject> measures;
  for (const Measure& measure : query.table.measures) {
    const std::vector<int64_t> totals =
        measure.series == query.series() ? weights
                                         : query.scope.Totals(query.table, measure.series, groups);
    std::vector<int64_t> values;
    values.reserve(rows.size());
    for (const uint32_t group : rows) values.push_back(totals[group]);
    measures.emplace_back()
        .Add("name", measure.name)
        .Add("values", values)
        .Add("total", std::accumulate(totals.begin(), totals.end(), int64_t{0}));
  }
  answer.data.Add("measures", measures)
      .Add("groups", std::ssize(weights) - std::ranges::count(weights, 0));
  if (query.scope.application_only()) {
    const std::vector<int64_t> all =
        query.scope.Totals(query.scope.EntityMaskOf(query.table), query.series(), groups);
    answer.data.Add("withLibrary", std::accumulate(all.begin(), all.end(), int64_t{0}));
  }
  return answer;
}

absl::StatusOr<Answer> AskPairs(const Query& query) {
  const Groups& first = query.GroupsBy("by");
  const Groups& second = query.GroupsBy("with");
  const Mask mask = query.scope.MaskOf(query.table);
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, int64_t> sums;
  // Most cells repeat a key, and an array is faster than the map.
  const bool by_thread = first.by_thread || second.by_thread;
  std::vector<int64_t> by_key(query.table.keys());
  const auto add = [&](Key key, ThreadIndex thread, int64_t value) {
    (by_thread ? sums[{first.Of(key, thread), second.Of(key, thread)}] : by_key[key]) += value;
  };
  mask.ForEach(query.scope.slices().buckets, query.series(), add);
  for (Key key = 0; key < by_key.size(); ++key) {
    if (by_key[key] != 0) sums[{first.Of(key, 0), second.Of(key, 0)}] += by_key[key];
  }
  std::vector<uint32_t> partners(first.names.size());
  for (const auto& [pair, sum] : sums) ++partners[pair.first];
  std::vector<std::array<int64_t, 3>> pairs;
  for (const auto& [pair, sum] : sums) {
    if (partners[pair.first] < query.settings.Number("partners")) continue;
    pairs.push_back({pair.first, pair.second, sum});
  }
  const size_t all = pairs.size();
  std::ranges::sort(
      pairs, [](const auto& a, const auto& b) { return a[2] != b[2] ? a[2] > b[2] : a < b; });
  const size_t limit = query.settings.Number("pairs", 100);
  if (query.settings.Text("cut") == "rows") {
    KeepWholeRows(pairs, first.names.size(), limit);
  } else {
    pairs.resize(std::min(all, limit));
  }
  RowNumbers rows(first);
  RowNumbers others(second);
  for (auto& pair : pairs) pair = {rows.Of(pair[0]), others.Of(pair[1]), pair[2]};
  Answer answer{{}, rows.names()};
  answer.data.Add("others", others.names())
      .Add("pairs", pairs)
      .Add("groups", all)
      .Add("rowGroups", std::ranges::count_if(partners, [&](uint32_t count) {
             return count >= std::max<uint64_t>(query.settings.Number("partners"), 1);
           }));
  return answer;
}

absl::StatusOr<Answer> AskMetrics(const Query& query) {
  static constexpr std::array<const char*, 4> kUnits = {"count", "mean", "density", "share"};
  std::vector<JsonObject> metrics;
  for (const MetricResult& result : query.index.metrics().results) {
    JsonObject values;
    for (const auto& [space, value] : result.values) {
      values.Add(SpaceName(space), RawJson{ToJson(value)});
    }
    metrics.emplace_back()
        .Add("name", result.metric->name)
        .Add("unit", kUnits.at(static_cast<size_t>(result.metric->unit)))
        .Add("definition", result.metric->definition)
        .Add("values", values)
        .Add("unavailable", result.unavailable);
  }
  Answer answer;
  answer.data.Add("metrics", metrics)
      .Add("end", query.index.end())
      .Add("collections", query.index.collections().size());
  return answer;
}

}  // namespace startrail::viewer
