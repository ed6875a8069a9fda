// All that `startrail heap` does with a file.
#pragma once

#include <string>
#include <vector>

#include "tools/heap/heap_input.h"
#include "tools/heap/report.h"

namespace startrail {

inline void AnalyseHeap(const std::string& path) {
  std::vector<std::string> problems;
  absl::StatusOr<HeapInput> input = HeapInput::Open(path, {{DumpList::kLast}}, problems);
  if (!input.ok()) return;
  const absl::StatusOr<DumpInfo> info = input->Choose(DumpList::kLast);
  if (!info.ok()) return;
  const absl::StatusOr<std::unique_ptr<Dump>> dump = input->Take(*info);
  if (!dump.ok()) return;
  const absl::StatusOr<HeapGraph> graph = HeapGraph::Build(**dump);
  if (!graph.ok()) return;
  HistogramTable(HistogramByClass(*graph), "retained");
  ObjectTable(*graph, Retention(*graph), kRootNode, 5);
  PathTable(**dump, *graph, std::string(graph->TypeName(0))).IgnoreError();
}

}  // namespace startrail
