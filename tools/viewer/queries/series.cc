// Entities against time, for the hotspot views and the timeline.
#include <algorithm>
#include <numeric>

#include "tools/viewer/index/names.h"
#include "tools/viewer/queries/query.h"

namespace startrail::viewer {
namespace {

constexpr size_t kColumns = 400;
constexpr size_t kMaxCollectionsShown = 2000;

enum StackState : uint8_t { kCalled = 1, kActive = 2, kWaiting = 4 };

// One series of one table, whose groups are matched to the rows by name.
class Layer {
 public:
  Layer(const Query& query, EventTable& table, SeriesId series)
      : query_(query), table_(table), series_(series), mask_(query.scope.MaskOf(table)) {
    const Dimension* by = table.FindDimension(query.settings.Text("by"));
    groups_ = &query.index.catalog().GroupsOf(table, by ? *by : table.dimensions.front());
  }

  // Adds each group's share of the total, in parts per billion, to its weight.
  void Weigh(Groups& all, std::vector<int64_t>& weights) const {
    const std::vector<int64_t> totals = query_.scope.Totals(table_, series_, *groups_);
    const double sum = std::accumulate(totals.begin(), totals.end(), 0.0);
    for (size_t group = 0; group < totals.size(); ++group) {
      if (totals[group] == 0) continue;
      const uint32_t place = all.Intern(groups_->names[group]);
      weights.resize(all.names.size());
      weights[place] += 1 + static_cast<int64_t>(1e9 * static_cast<double>(totals[group]) / sum);
    }
  }

  void SetRows(const std::vector<std::string>& names) {
    row_of_.assign(groups_->names.size(), -1);
    for (size_t row = 0; row < names.size(); ++row) {
      const auto group = groups_->by_name.find(names[row]);
      if (group != groups_->by_name.end()) row_of_[group->second] = static_cast<int>(row);
    }
  }

  // Calls visit(row, thread, value).
  template <typename Visit>
  void ForEach(const Column& column, Visit visit) const {
    mask_.ForEach(column.buckets, series_, [&](Key key, ThreadIndex thread_index, int64_t value) {
      const int row = row_of_[groups_->Of(key, thread_index)];
      if (row >= 0) visit(row, thread_index, value);
    });
  }

 private:
  const Query& query_;
  EventTable& table_;
  SeriesId series_;
  Mask mask_;
  const Groups* groups_;
  std::vector<int> row_of_;
};

// The thread with the most in each row.
void PaintThreads(const Query& query, const Layer& layer, const Column& column, RowNumbers& threads,
                  std::vector<int64_t>& paint) {
  std::map<ThreadIndex, std::vector<int64_t>> by_thread;
  layer.ForEach(column, [&](int row, ThreadIndex thread_index, int64_t value) {
    std::vector<int64_t>& sums = by_thread[thread_index];
    sums.resize(paint.size());
    sums[row] += value;
  });
  std::vector<int64_t> most(paint.size(), INT64_MIN);
  for (const auto& [thread_index, sums] : by_thread) {
    for (size_t row = 0; row < sums.size(); ++row) {
      if (sums[row] == 0 || sums[row] <= most[row]) continue;
      most[row] = sums[row];
      paint[row] = threads.Of(query.index.catalog().Threads().Of(0, thread_index));
    }
  }
}

// Where a clock reading falls on the query's axis, to within a bucket.
uint64_t PlaceOf(const Query& query, uint64_t time) {
  const Slices& slices = query.scope.slices();
  const Axis axis = query.axis();
  if (axis == kClock) return time;
  const auto bucket = std::ranges::partition_point(
      slices.buckets, [&](const TimeBucket* candidate) { return candidate->end[kClock] < time; });
  if (bucket == slices.buckets.end()) return slices.end[axis];
  const Range& range = **bucket;
  if (time <= range.begin[kClock]) return range.begin[axis];
  const unsigned __int128 length = range.end[axis] - range.begin[axis];
  return range.begin[axis] +
         length * (time - range.begin[kClock]) / (range.end[kClock] - range.begin[kClock]);
}

}  // namespace

absl::StatusOr<Answer> AskSeries(const Query& query) {
  Catalog& catalog = query.index.catalog();
  const std::string painter = query.settings.Text("paint");
  std::vector<Layer> layers = {{query, query.table, query.series()}};
  const Groups* groups = &query.GroupsBy("by");
  Groups on_stacks;
  std::vector<int64_t> weights;
  if (painter == "stack") {
    layers.emplace_back(query, catalog.instructions(), kInstructionCount);
    layers.emplace_back(query, catalog.instructions(), kOnStack);
    for (const Layer& layer : layers) layer.Weigh(on_stacks, weights);
    groups = &on_stacks;
  } else {
    const std::optional<SeriesId> misses = query.table.FindMeasure("misses");
    if (painter == "prediction" && misses) layers.emplace_back(query, query.table, *misses);
    const bool by_misses = layers.size() > 1 && query.settings.Text("pick") == "most missed";
    weights = query.scope.Totals(query.table, by_misses ? *misses : query.series(), *groups);
  }
  Answer answer;
  for (const uint32_t group : query.PickRows(*groups, weights)) {
    answer.rows.push_back(groups->names[group]);
  }
  if (painter == "stack") answer.fit = query.scope.EntityMaskOf(catalog.instructions()).fit;
  for (Layer& layer : layers) layer.SetRows(answer.rows);

  const std::vector<Column> columns = query.Columns(kColumns);
  RowNumbers threads(catalog.Threads());
  std::vector<int64_t> cells;
  for (size_t index = 0; index < columns.size(); ++index) {
    const Column& column = columns[index];
    std::vector<int64_t> values(answer.rows.size());
    std::vector<int64_t> paint(answer.rows.size());
    layers[0].ForEach(column, [&](int row, ThreadIndex, int64_t value) { values[row] += value; });
    if (painter == "thread") {
      PaintThreads(query, layers[0], column, threads, paint);
    } else if (painter == "stack") {
      for (size_t row = 0; row < values.size(); ++row) paint[row] = values[row] != 0 ? kCalled : 0;
      layers[1].ForEach(column, [&](int row, ThreadIndex, int64_t) { paint[row] |= kActive; });
      layers[2].ForEach(column, [&](int row, ThreadIndex, int64_t) { paint[row] |= kWaiting; });
    } else if (layers.size() > 1) {
      layers[1].ForEach(column, [&](int row, ThreadIndex, int64_t value) { paint[row] += value; });
    }
    for (size_t row = 0; row < values.size(); ++row) {
      if (values[row] == 0 && paint[row] == 0) continue;
      cells.insert(cells.end(), {static_cast<int64_t>(index), static_cast<int64_t>(row),
                                 values[row], paint[row]});
    }
  }
  answer.data.Add("edges", EdgesOf(columns))
      .Add("cells", cells)
      .Add("threads", threads.names())
      .Add("groups", std::ssize(weights) - std::ranges::count(weights, 0));
  return answer;
}

absl::StatusOr<Answer> AskTimeline(const Query& query) {
  absl::StatusOr<Answer> answer = AskSeries(query);
  if (!answer.ok()) return answer;
  const Slices& slices = query.scope.slices();
  std::vector<const Collection*> inside;
  for (const Collection& collection : query.index.collections()) {
    if (collection.end < slices.begin[kClock] || collection.start > slices.end[kClock]) continue;
    inside.push_back(&collection);
  }
  std::vector<JsonObject> collections;
  const size_t stride = inside.size() / kMaxCollectionsShown + 1;
  for (size_t i = 0; i < inside.size(); i += stride) {
    const Collection& collection = *inside[i];
    collections.emplace_back()
        .Add("from", PlaceOf(query, collection.start))
        .Add("to", PlaceOf(query, collection.end))
        .Add("nanos", collection.end - std::min(collection.start, collection.end))
        .Add("before", collection.used_before)
        .Add("after", collection.used_after)
        .Add("label", DisplayName(collection.label));
  }
  answer->data.Add("collections", collections).Add("stride", stride);
  return answer;
}

}  // namespace startrail::viewer
