// Picks the heap's snapshots and dumps out of a trace, while something else reads it.
#pragma once

#include <memory>
#include <string>

#include "proto/trace_reader.h"
#include "tools/viewer/heap/dump_shelf.h"
#include "tools/viewer/heap/history.h"

namespace startrail::viewer {

// What the heap page can show of one trace or one live JVM.
struct HeapSource {
  std::shared_ptr<History> history;
  std::shared_ptr<DumpShelf> dumps = nullptr;  // only a trace has one
  bool has_flow = false;                       // the other pages have much to show of it
};

class TraceTap : public TraceReader {
 public:
  TraceTap(TraceReader& reader, const std::string& name, bool keep_dumps);

  const TraceHeader& header() const override { return reader_.header(); }
  const ReadSummary& summary() const override { return reader_.summary(); }
  const TraceItem* Next() override;

  // Reads what is left.
  HeapSource Finish();

 private:
  void AddSnapshot(const Record& record);

  TraceReader& reader_;
  const RecordType* layout_type_;
  HeapSource source_;
  bool full_ = false;
  bool ended_ = false;
};

}  // namespace startrail::viewer
