// Chooses the records that an export of records gets.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tools/analyzer/operations/record_filter.h"
#include "tools/command/space_arguments.h"
#include "tools/exports/export_output.h"
#include "tools/exports/time_window.h"
#include "tools/reports/analysis.h"

namespace startrail {

class RecordExport {
 public:
  // Records that the flow implies may have fewer fields than their type has in the schema.
  using Take = std::function<void(const Program&, ThreadId, const Record&)>;

  static constexpr const char* kSmaller = "--event, --class, --method or --thread";

  void Declare(Arguments& arguments);
  absl::Status Resolve();
  const SpaceArguments& spaces() const { return spaces_; }
  const PrintFilter& filter() const { return filter_; }
  // Whether any option that is only about records was given.
  bool narrowed() const { return !filter_.events.empty() || selects_within_types(); }
  // The same, without --event.
  bool selects_within_types() const;

  // The types that --event names, or else those events that are not too frequent to want.
  absl::StatusOr<std::vector<const RecordType*>> Choose(const Schema& schema, ExportOutput& out);
  // Comes after Choose. With `entities`, all of those are taken too, whatever the filters say.
  void Start(Analysis& analysis, ExportOutput& out, bool entities, Take take) const;

 private:
  PrintFilter filter_;
  SpaceArguments spaces_;
  TimeWindow window_;
  std::vector<const RecordType*> chosen_;
};

// A list field as JSON, such as [1,2].
std::string ListText(std::string_view packed);

}  // namespace startrail
