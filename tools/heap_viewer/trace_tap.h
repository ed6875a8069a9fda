// Picks the heap's snapshots and dumps out of a trace, while something else reads it.
#pragma once

#include <memory>
#include <string>

#include "proto/trace_reader.h"
#include "tools/heap/trace_dumps.h"
#include "tools/heap_viewer/dump_queries.h"
#include "tools/heap_viewer/history.h"

namespace startrail::viewer {

// What the heap page can show of one trace, HPROF file or live JVM.
struct HeapSource {
  std::shared_ptr<History> history;
  std::shared_ptr<DumpQueries> dumps = nullptr;  // a live JVM has none
  bool has_flow = false;                         // the other pages have much to show of it
  bool wants_layouts = false;                    // its spec asks for them
  std::string why_no_layout = {};                // if the history of a trace is empty
};

class TraceTap : public TraceReader {
 public:
  TraceTap(TraceReader& reader, const std::string& name, bool keep_dumps);

  const TraceHeader& header() const override { return reader_.header(); }
  const ReadSummary& summary() const override { return reader_.summary(); }
  absl::StatusOr<std::unique_ptr<TraceReader>> ReadFrom(
      const ReadPosition& position) const override {
    return reader_.ReadFrom(position);
  }
  const TraceItem* Next() override;

  // Reads what is left.
  HeapSource Finish();

 private:
  void AddSnapshot(const Record& record);
  std::string WhyNoLayout() const;

  TraceReader& reader_;
  const RecordType* layout_type_;
  HeapSource source_;
  std::shared_ptr<TraceDumps> dumps_;
  bool full_ = false;
  bool ended_ = false;
};

}  // namespace startrail::viewer
