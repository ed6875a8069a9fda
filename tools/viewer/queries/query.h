// A query turns part of an index into what a kind of view draws. page/src/answers.ts has the shape
// of each answer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/sources/source_path.h"
#include "tools/viewer/queries/json.h"
#include "tools/viewer/queries/selection.h"

namespace startrail::viewer {

// A view's settings, each already checked against what the view declares and the trace has.
struct Settings {
  std::map<std::string, std::string> texts;
  std::map<std::string, uint64_t> numbers;

  std::string Text(const std::string& name) const;
  uint64_t Number(const std::string& name, uint64_t absent = 0) const;
};

// Neighbouring buckets that are drawn as one.
struct Column : Range {
  std::vector<const TimeBucket*> buckets;
};

// At most `count`, about equally long on the axis.
std::vector<Column> ColumnsOf(const Slices& slices, Axis along, size_t count);

struct Query {
  TraceIndex& index;
  EventTable& table;
  const Settings& settings;
  const Scope& scope;
  const Scope* highlight = nullptr;
  // Where set, these are the rows, so that several traces share an axis.
  const std::vector<std::string>* rows = nullptr;

  // By the dimension that a setting names; without one, by the table's first.
  const Groups& GroupsBy(const std::string& setting) const;
  SeriesId series() const;
  Axis axis() const;
  std::vector<Column> Columns(size_t count) const {
    return ColumnsOf(scope.slices(), axis(), count);
  }
  // The groups to show: those in `rows`, or else those of the greatest weight, greatest first.
  std::vector<uint32_t> PickRows(const Groups& groups, const std::vector<int64_t>& weights) const;
};

struct Answer {
  JsonObject data;
  std::vector<std::string> rows;  // the entities that it shows
  // How well the filter fits, where the query's table does not tell.
  std::optional<Mask::Fit> fit = std::nullopt;
};

std::optional<Axis> FindAxis(const std::string& name);
std::vector<TracePosition> EdgesOf(const std::vector<Column>& columns);

// Gives each group that an answer mentions a small number.
class RowNumbers {
 public:
  explicit RowNumbers(const Groups& groups) : groups_(groups) {}

  uint32_t Of(uint32_t group);
  const std::vector<std::string>& names() const { return names_; }

 private:
  const Groups& groups_;
  absl::flat_hash_map<uint32_t, uint32_t> numbers_;
  std::vector<std::string> names_;
};

absl::StatusOr<Answer> AskTotals(const Query& query);
absl::StatusOr<Answer> AskPairs(const Query& query);
absl::StatusOr<Answer> AskSeries(const Query& query);
absl::StatusOr<Answer> AskTimeline(const Query& query);
absl::StatusOr<Answer> AskFlame(const Query& query);
absl::StatusOr<Answer> AskStacks(const Query& query);
absl::StatusOr<Answer> AskMethods(const Query& query);
absl::StatusOr<Answer> AskEvents(const Query& query);
absl::StatusOr<Answer> AskDotplot(const Query& query);
absl::StatusOr<Answer> AskPhases(const Query& query);
absl::StatusOr<Answer> AskMetrics(const Query& query);

// The bytecode of a method with its counts, and its source. `name` is that of a method, of a site,
// or of a class, which stands for its busiest method.
absl::StatusOr<JsonObject> DescribeCode(const TraceIndex& index, const SourcePath& sources,
                                        const std::string& name);

// Runs the query of that name, and adds the range that it covers and what the highlight selects.
absl::StatusOr<Answer> Ask(const std::string& name, const Query& query);

}  // namespace startrail::viewer
