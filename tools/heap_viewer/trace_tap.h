// Picks the heap's snapshots and dumps out of a trace, as it is replayed.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "tools/analyzer/operation.h"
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

class TraceTap : public Operation {
 public:
  TraceTap(const TraceHeader& header, const std::string& name, bool keep_dumps,
           std::function<void(const HeapSource&)> on_end);

  bool AfterChunk(const Chunk& chunk) override;
  bool TakesRetired() const override { return true; }
  void Finish(const TraceView& trace, const Profile& profile, const Coverage& coverage) override;

 private:
  void AddSnapshot(const Record& record);
  std::string WhyNoLayout() const;

  std::function<void(const HeapSource&)> on_end_;
  const RecordType* layout_type_;
  HeapSource source_;
  std::shared_ptr<TraceDumps> dumps_;
  std::shared_ptr<AllocationSites> sites_;
  bool full_ = false;
};

}  // namespace startrail::viewer
