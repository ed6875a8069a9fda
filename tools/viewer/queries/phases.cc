// Runs a phase detector on a view's events, and moves each line to the very event that starts it.
#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "tools/viewer/queries/phase_lines.h"
#include "tools/viewer/queries/query.h"
#include "tools/viewer/queries/segmentation.h"

namespace startrail::viewer {
namespace {

constexpr size_t kActivitiesPerInterval = 6;
// Each reading of a line's surroundings makes it this many times more precise, or nearly.
constexpr size_t kActivitiesAtLine = 600;

std::vector<Activity> ActivitiesOf(const Query& query, const std::vector<Column>& columns,
                                   const Mask& mask) {
  const Groups& groups = query.GroupsBy("by");
  std::vector<Activity> activities;
  absl::flat_hash_map<uint32_t, float> counts;
  for (const Column& column : columns) {
    mask.ForEach(column.buckets, query.series(), [&](Key key, ThreadIndex thread, int64_t value) {
      counts[groups.Of(key, thread)] += static_cast<float>(std::abs(value));
    });
    activities.push_back({column, {counts.begin(), counts.end()}});
    std::ranges::sort(activities.back().counts);
    counts.clear();
  }
  return activities;
}

// Reads `around` again in ever finer pieces, as far as the index's limit allows.
absl::StatusOr<TracePosition> ExactLine(const Query& query, const Mask& mask, Range around,
                                        TracePosition line, const EntityValues& before,
                                        const EntityValues& after) {
  for (uint64_t last_steps = UINT64_MAX; around.steps() < last_steps;) {
    last_steps = around.steps();
    const absl::StatusOr<std::shared_ptr<const Slices>> slices = query.index.Slice(around);
    if (!slices.ok()) return slices.status();
    const std::vector<Activity> pieces =
        ActivitiesOf(query, ColumnsOf(**slices, kSteps, kActivitiesAtLine), mask);
    if (pieces.empty() || (*slices)->widened) break;
    const size_t change = LikeliestChange(pieces, before, after);
    line = change < pieces.size() ? pieces[change].begin : pieces.back().end;
    if (pieces.size() == around.steps()) break;
    around = {pieces[std::max<size_t>(change, 1) - 1].begin,
              pieces[std::min(change, pieces.size() - 1)].end};
  }
  return line;
}

// The activities that come before the application's first event.
size_t StartUp(const Query& query, const std::vector<Column>& columns) {
  const Mask application{.keys = query.table.ApplicationKeys(), .threads = {}};
  for (size_t at = 0; at < columns.size() && !application.keys.empty(); ++at) {
    if (application.HasAny(columns[at].buckets, query.table.measures.front().series)) return at;
  }
  return 0;
}

std::vector<size_t> LinesBySimilarity(const Query& query, const std::vector<Column>& columns,
                                      std::span<const Activity> run) {
  const Settings& settings = query.settings;
  // Whoever filters or zooms may well be after the phases of the start-up.
  const bool whole = query.scope.entities() == nullptr && query.scope.slices().begin[kSteps] == 0;
  return FindPhases(run, {.axis = query.axis(),
                          .intervals = settings.Number("intervals", 1),
                          .threshold = static_cast<double>(settings.Number("threshold")) / 100,
                          .sample = settings.Number("sample", 1),
                          .noise = settings.Number("noise"),
                          .start_up = whole ? StartUp(query, columns) : 0});
}

std::vector<size_t> LinesByEntities(const Settings& settings, std::span<const Activity> run) {
  const bool by_share = settings.Text("detector") == "set";
  const size_t members = std::max<size_t>(RatesOf(run).size(), 1);
  std::vector<int> scores;
  for (const Activity& activity : run) {
    scores.push_back(by_share ? 100 * activity.counts.size() / members : activity.counts.size());
  }
  const int threshold = static_cast<int>(settings.Number("threshold"));
  return by_share ? SetLines(scores, threshold, settings.Number("noise")) : TriggerLines(scores);
}

// The activities at each end of a phase that may hold some of its neighbour's events.
size_t MarginOf(std::span<const Activity> phase) {
  return std::min(kActivitiesPerInterval / 2, phase.size() / 3);
}

EntityValues InnerRates(std::span<const Activity> phase) {
  return RatesOf(phase.subspan(MarginOf(phase), phase.size() - 2 * MarginOf(phase)));
}

}  // namespace

absl::StatusOr<Answer> AskPhases(const Query& query) {
  const bool by_similarity = query.settings.Text("detector") == "hotspot";
  const Scope* watched = by_similarity ? &query.scope : query.highlight;
  if (!by_similarity) {
    const Mask selected = watched != nullptr ? watched->EntityMaskOf(query.table) : Mask();
    if (selected.keys.empty() && selected.threads.empty()) {
      return absl::FailedPreconditionError("First select entities that this view's events have.");
    }
  }
  const Mask mask = watched->MaskOf(query.table);
  const std::vector<Column> columns = query.Columns(query.settings.Number("intervals", 1) *
                                                    (by_similarity ? kActivitiesPerInterval : 1));
  const std::vector<Activity> activities = ActivitiesOf(query, columns, mask);
  const std::span<const Activity> run = activities;
  std::vector<size_t> edges =
      by_similarity ? LinesBySimilarity(query, columns, run) : LinesByEntities(query.settings, run);
  edges.insert(edges.begin(), 0);
  edges.push_back(run.size());

  std::vector<TracePosition> lines;
  size_t idle = 0;
  std::span<const Activity> before;
  for (size_t i = 0; i + 1 < edges.size(); ++i) {
    std::span<const Activity> after = run.subspan(edges[i], edges[i + 1] - edges[i]);
    const std::span<const Activity> phase = after;
    if (by_similarity && InnerRates(phase).empty()) ++idle;
    if (i != 0) {
      // The other detectors' phases need not be even, so only the intervals at the line tell.
      if (!by_similarity) std::tie(before, after) = std::pair(before.last(1), after.first(1));
      Range around{before.last(std::max<size_t>(MarginOf(before), 1)).front().begin,
                   after.first(std::max<size_t>(MarginOf(after), 1)).back().end};
      if (!lines.empty()) around.begin = std::max(around.begin, lines.back());
      const absl::StatusOr<TracePosition> line = ExactLine(query, mask, around, after.front().begin,
                                                           InnerRates(before), InnerRates(after));
      if (!line.ok()) return line.status();
      lines.push_back(*line);
    }
    before = phase;
  }
  Answer answer;
  answer.data.Add("lines", lines).Add("idle", idle);
  return answer;
}

}  // namespace startrail::viewer
