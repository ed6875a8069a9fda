// Takes in a trace's object graph, and gives its blocks back as often as they are asked for.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/serial_worker.h"
#include "proto/graph/graph_codec.h"
#include "tools/analyzer/operation.h"
#include "tools/graph/first_pass.h"
#include "tools/graph/graph_fields.h"

namespace startrail {

inline constexpr Need kNeedGraph{"ObjectGraph"};

// Fails if the trace has no graph.
absl::Status CheckGraph(const Schema& schema);

class StoredGraph : public Operation {
 public:
  Needs needs() const override;
  void Start(const TraceView& trace) override;
  void Observe(ThreadId thread, const Record& record) override;
  bool AfterChunk(const Chunk& /*chunk*/) override { return wants_more_; }
  bool TakesRetired() const override { return true; }
  void Cancel() { wants_more_ = false; }

  // All that follows is for after the replay, while its TraceView lasts.
  const TraceView& trace() const { return *trace_; }
  GraphFields& fields() { return fields_; }
  // Stops when `take` gives false. Another thread unpacks the blocks meanwhile.
  absl::Status ForEachItem(const std::function<bool(GraphItem)>& take);
  void Recycle(std::vector<GraphWord> words);
  GraphFirstPass& first_pass() { return first_pass_; }

 private:
  void AddSites(const Record& record);
  void AddFieldSite(const Record& record);
  // Takes their words from `spare` while it lasts.
  std::vector<GraphItem> Unpack(std::string_view stored,
                                std::vector<std::vector<GraphWord>>& spare);

  const TraceView* trace_ = nullptr;
  bool wants_more_ = false;
  GraphFields fields_;
  GraphFirstPass first_pass_;
  absl::flat_hash_map<uint64_t, std::unique_ptr<GraphUnpacker>> unpackers_;  // by history
  std::vector<std::vector<GraphWord>> spare_words_;
  SerialWorker worker_;  // last, so that it stops first
};

// For an analysis that takes last uses from the first pass. Its replays have few entries and exits,
// and hardly any access but the writes of references.
class GraphWithoutUses : public StoredGraph {
 public:
  void Start(const TraceView& trace) override;
};

}  // namespace startrail
