// What needs the order of events: the events themselves, and the dotplot.
#include <algorithm>
#include <bit>
#include <numeric>

#include "tools/viewer/queries/query.h"

namespace startrail::viewer {
namespace {

constexpr size_t kDotplotSide = 400;
constexpr size_t kMaxDotplotEvents = 500'000;

class GroupSet {
 public:
  explicit GroupSet(size_t groups) : bits_(groups / 64 + 1) {}

  void Add(uint32_t group) { bits_[group / 64] |= uint64_t{1} << (group % 64); }
  size_t Shared(const GroupSet& other) const {
    size_t shared = 0;
    for (size_t i = 0; i < bits_.size(); ++i) {
      if (const uint64_t both = bits_[i] & other.bits_[i]) shared += std::popcount(both);
    }
    return shared;
  }
  size_t size() const { return Shared(*this); }

 private:
  std::vector<uint64_t> bits_;
};

// Dice's coefficient. Two empty sets do not match.
int Percent(size_t shared, size_t sizes) { return sizes == 0 ? 0 : 200 * shared / sizes; }

std::vector<GroupSet> SetsOf(const Query& query, const std::vector<Column>& columns,
                             const Mask& mask) {
  const Groups& groups = query.GroupsBy("by");
  std::vector<GroupSet> sets(columns.size(), GroupSet(groups.names.size()));
  for (size_t index = 0; index < columns.size(); ++index) {
    mask.ForEach(
        columns[index].buckets, query.table.measures.front().series,
        [&](Key key, ThreadIndex thread, int64_t) { sets[index].Add(groups.Of(key, thread)); });
  }
  return sets;
}

// Each row up to the diagonal.
template <typename Match>
std::vector<std::vector<int>> Triangle(size_t side, Match match) {
  std::vector<std::vector<int>> rows(side);
  for (size_t y = 0; y < side; ++y) {
    for (size_t x = 0; x <= y; ++x) rows[y].push_back(match(x, y));
  }
  return rows;
}

std::vector<std::vector<int>> MatchSets(const std::vector<GroupSet>& sets) {
  std::vector<size_t> sizes(sets.size());
  std::ranges::transform(sets, sizes.begin(), &GroupSet::size);
  return Triangle(sets.size(), [&](size_t x, size_t y) {
    return Percent(sets[x].Shared(sets[y]), sizes[x] + sizes[y]);
  });
}

int64_t CountEvents(const Query& query) {
  const std::vector<int64_t> totals =
      query.scope.Totals(query.table, query.table.measures.front().series, query.GroupsBy("by"));
  return std::accumulate(totals.begin(), totals.end(), int64_t{0});
}

// Hands over up to `limit` of the scope's events, and gives the place after the last. Buckets
// without any are skipped, so that rare events are found too.
absl::StatusOr<TracePosition> FirstEvents(const Query& query, size_t limit,
                                          const std::function<void(const Event&)>& take) {
  const Mask mask = query.scope.MaskOf(query.table);
  const Slices& slices = query.scope.slices();
  size_t taken = 0;
  TracePosition reached = slices.begin;
  uint64_t budget = TraceIndex::kEventSteps;
  for (auto next = slices.buckets.begin(); next != slices.buckets.end() && taken < limit;) {
    const auto has_events = [&](const TimeBucket* bucket) {
      return mask.HasAny({&bucket, 1}, query.table.measures.front().series);
    };
    next = std::find_if(next, slices.buckets.end(), has_events);
    if (next == slices.buckets.end() || budget == 0) break;
    Range range = **next;
    // A short gap is cheaper to read than to skip.
    for (++next; next != slices.buckets.end() && range.steps() < budget; ++next) {
      if ((*next)->begin[kSteps] - range.end[kSteps] > TraceIndex::kStepsToStart) break;
      if (has_events(*next)) range.end = (*next)->end;
    }
    range.end[kSteps] = std::min(range.end[kSteps], range.begin[kSteps] + budget);
    budget -= std::min(budget, range.steps() + TraceIndex::kStepsToStart);
    const absl::StatusOr<TracePosition> end =
        query.index.ForEachEvent(range, query.table, [&](const Event& event) {
          if (!mask.Has(event.key, event.thread_index)) return true;
          take(event);
          return ++taken < limit;
        });
    if (!end.ok()) return end.status();
    reached = *end;
  }
  return reached;
}

}  // namespace

absl::StatusOr<Answer> AskEvents(const Query& query) {
  const Groups& groups = query.GroupsBy("by");
  RowNumbers rows(groups);
  RowNumbers threads(query.index.catalog().Threads());
  std::vector<std::array<int64_t, 4>> events;
  std::vector<TracePosition> edges;
  const absl::StatusOr<TracePosition> end =
      FirstEvents(query, query.settings.Number("events", 1), [&](const Event& event) {
        events.push_back({rows.Of(groups.Of(event.key, event.thread_index)),
                          threads.Of(query.index.catalog().Threads().Of(0, event.thread_index)),
                          event.missed ? 1 : 0, event.offset ? *event.offset : -1});
        edges.push_back(event.position);
      });
  if (!end.ok()) return end.status();
  edges.push_back(*end);
  Answer answer{{}, rows.names()};
  answer.data.Add("events", events)
      .Add("edges", edges)
      .Add("threads", threads.names())
      .Add("total", CountEvents(query));
  return answer;
}

absl::StatusOr<Answer> AskDotplot(const Query& query) {
  const std::string matching = query.settings.Text("matching");
  const Groups& groups = query.GroupsBy("by");
  const int64_t total = CountEvents(query);
  size_t interval = matching == "exact" ? 1 : query.settings.Number("interval");
  Answer answer;
  answer.data.Add("total", total);
  if (matching == "unordered" && interval == 0) {
    const std::vector<Column> columns = query.Columns(kDotplotSide);
    answer.data.Add("edges", EdgesOf(columns))
        .Add("match", MatchSets(SetsOf(query, columns, query.scope.MaskOf(query.table))))
        .Add("interval", 0)
        .Add("covered", total)
        .Add("sequence", std::vector<int>());
    return answer;
  }
  if (interval == 0) interval = (std::min<size_t>(total, kMaxDotplotEvents) - 1) / kDotplotSide + 1;
  std::vector<uint32_t> sequence;
  std::vector<TracePosition> edges;
  RowNumbers rows(groups);
  const size_t limit = total == 0 ? 0 : std::min(interval * kDotplotSide, kMaxDotplotEvents);
  const absl::StatusOr<TracePosition> end = FirstEvents(query, limit, [&](const Event& event) {
    if (sequence.size() % interval == 0) edges.push_back(event.position);
    sequence.push_back(rows.Of(groups.Of(event.key, event.thread_index)));
  });
  if (!end.ok()) return end.status();
  const size_t side = edges.size();
  edges.push_back(*end);
  if (matching == "unordered") {
    std::vector<GroupSet> sets(side, GroupSet(rows.names().size()));
    for (size_t i = 0; i < sequence.size(); ++i) sets[i / interval].Add(sequence[i]);
    answer.data.Add("match", MatchSets(sets));
  } else {
    answer.data.Add("match", Triangle(side, [&](size_t x, size_t y) {
                      // Only the last interval can be short, and x is never after y.
                      const size_t length = std::min(interval, sequence.size() - y * interval);
                      const uint32_t* a = &sequence[x * interval];
                      const uint32_t* b = &sequence[y * interval];
                      size_t same = 0;
                      for (size_t i = 0; i < length; ++i) same += a[i] == b[i] ? 1 : 0;
                      return static_cast<int>(100 * same / length);
                    }));
  }
  answer.data.Add("edges", edges).Add("interval", interval).Add("covered", sequence.size());
  if (interval != 1) sequence.clear();
  if (interval == 1) answer.rows = rows.names();
  answer.data.Add("sequence", sequence);
  return answer;
}

}  // namespace startrail::viewer
