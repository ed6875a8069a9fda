// What the exports of records share: choosing the records.
#pragma once

#include <functional>
#include <vector>

#include "absl/status/status.h"
#include "tools/exports/exporter.h"
#include "tools/exports/time_window.h"

namespace startrail {

class RecordExporter : public Exporter {
 public:
  // Records that the flow implies may have fewer fields than their type has in the schema.
  using Take = std::function<void(const Program&, ThreadId, const Record&)>;

  void Declare(Arguments& arguments) override;
  absl::Status Resolve() override { return window_.Resolve(); }
  PrintFilter filter() const override { return spaces_.filter(filter_); }

 protected:
  static constexpr const char* kSmaller = "--event, --class, --method or --thread";

  // Whether any option that is only about records was given.
  bool narrowed() const { return !filter_.events.empty() || selects_within_types(); }
  // The same, without --event.
  bool selects_within_types() const;

  // Asks for the types that --event names, or else those events that are not too frequent to want,
  // and gives them. With `entities`, all of those are taken too, whatever the filters say.
  absl::StatusOr<std::vector<const RecordType*>> Choose(const Schema& schema, Analysis& analysis,
                                                        ExportOutput& out, bool entities,
                                                        Take take) const;

 private:
  PrintFilter filter_;
  bool with_values_ = false;
  TimeWindow window_;
};

}  // namespace startrail
