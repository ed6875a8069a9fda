#include "tools/viewer/heap/trace_tap.h"

#include <variant>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace startrail::viewer {

TraceTap::TraceTap(TraceReader& reader, const std::string& name, bool keep_dumps)
    : reader_(reader), layout_type_(reader.header().schema.Find("HeapLayout")) {
  const TraceHeader& header = reader.header();
  source_.history =
      std::make_shared<History>(name, LiveInfo{header.jvm, absl::StrJoin(header.command_line, " "),
                                               "", header.process_id, header.start_unix_nanos});
  if (keep_dumps) source_.dumps = std::make_shared<DumpShelf>(header.schema);
}

const TraceItem* TraceTap::Next() {
  const TraceItem* item = ended_ ? nullptr : reader_.Next();
  ended_ = item == nullptr;
  const Chunk* chunk = std::get_if<Chunk>(item);
  if (chunk == nullptr) return item;
  source_.has_flow |= !chunk->words.empty();
  for (const Entry& entry : chunk->entries) {
    if (entry.record.type == nullptr) continue;
    if (entry.record.type == layout_type_) AddSnapshot(entry.record);
    if (source_.dumps != nullptr) source_.dumps->Add(entry.record);
  }
  return item;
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

HeapSource TraceTap::Finish() {
  while (Next() != nullptr) continue;
  for (const std::string& problem : summary().problems) {
    source_.history->AddNotice("This is what could be read: " + problem);
  }
  return source_;
}

}  // namespace startrail::viewer
