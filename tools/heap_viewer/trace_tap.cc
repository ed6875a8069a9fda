#include "tools/heap_viewer/trace_tap.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace startrail::viewer {

TraceTap::TraceTap(const TraceHeader& header, const std::string& name, bool keep_dumps,
                   std::function<void(const HeapSource&)> on_end)
    : on_end_(std::move(on_end)), layout_type_(header.schema.Find("HeapLayout")) {
  source_.history =
      std::make_shared<History>(name, LiveInfo{header.jvm, absl::StrJoin(header.command_line, " "),
                                               "", header.process_id, header.start_unix_nanos});
  source_.wants_layouts = layout_type_ != nullptr;
  if (!keep_dumps) return;
  dumps_ = std::make_shared<TraceDumps>(header.schema);
  absl::StatusOr<AllocationSites> sites = AllocationSites::For(header.schema, /*with_lines=*/true);
  if (sites.ok() && header.schema.Find("HeapDumpStart") != nullptr)
    sites_ = std::make_shared<AllocationSites>(*std::move(sites));
}

bool TraceTap::AfterChunk(const Chunk& chunk) {
  source_.has_flow |= !chunk.words.empty();
  ForEachRecord(&chunk, [&](const Record& record) {
    if (record.type == layout_type_) AddSnapshot(record);
    if (dumps_ != nullptr) dumps_->Add(record);
    if (sites_ != nullptr) sites_->Add(record);
  });
  return true;
}

void TraceTap::AddSnapshot(const Record& record) {
  History& history = *source_.history;
  if (full_) return;
  if (!record.type->FindField("snapshot")) {
    return history.AddNotice("The spec left out the field snapshot of HeapLayout.");
  }
  const absl::Status status = history.Add(record.Get("snapshot").bytes);
  if (status.ok()) return;
  full_ = !absl::IsDataLoss(status);
  history.AddNotice(absl::StrCat("Some snapshots are left out: ", status.message()));
}

std::string TraceTap::WhyNoLayout() const {
  if (layout_type_ == nullptr) return "spec=heap records one at each collection";
  if (!source_.history->notices().empty()) return "none could be read";
  return "one is taken at each collection, and there was none while it was recorded. A smaller "
         "-Xmx or a longer run brings collections";
}

void TraceTap::Finish(const TraceView& trace, const Profile& /*profile*/,
                      const Coverage& /*coverage*/) {
  for (const std::string& problem : trace.summary.problems) {
    source_.history->AddNotice("This is what could be read: " + problem);
  }
  if (dumps_ != nullptr) {
    source_.dumps = std::make_shared<DumpQueries>(
        dumps_->list(), [dumps = dumps_](const DumpInfo& info) { return dumps->Read(info); },
        sites_);
  }
  if (source_.history->size() == 0) source_.why_no_layout = WhyNoLayout();
  on_end_(source_);
}

}  // namespace startrail::viewer
