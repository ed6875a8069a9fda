// How often each call site reached each callee, and what those calls cost with all that they
// called. A recursive call's cost is in that of the call around it too.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "proto/flow/flow_walker.h"
#include "tools/analyses/allocation_reader.h"
#include "tools/analyses/costs.h"
#include "tools/analyzer/operation.h"

namespace startrail {

class CallSites : public Operation {
 public:
  // The caller's position, and the callee.
  using Edge = std::pair<Token, MethodId>;

  Needs needs() const override;
  void Start(const TraceView& trace) override;
  std::unique_ptr<Shard> OpenShard(ThreadId thread, const FlowDecoder& decoder) override;
  bool TakesRetired() const override { return true; }
  void OnRetire(const TraceView& trace, const RetiredCode& code) override;
  void Finish(const TraceView& trace, const Profile& profile, const Coverage& coverage) override;

  // For OnRetire and Finish. Their `calls` are those at the site alone.
  absl::flat_hash_map<Edge, Costs> TakeEdges() { return std::exchange(edges_, {}); }

 private:
  class SiteShard;

  // What is left of a segment's steps once the calls inside it are taken out.
  struct Move {
    MethodId entered = MethodId::kNone;
    Token position = 0;
    Costs costs = {};
    bool returns = false;
  };
  struct SegmentCalls {
    std::vector<Move> moves;
    std::vector<std::pair<Edge, Costs>> inner;
    uint64_t runs = 0;  // that are not in the edges yet
  };

  void AddInnerCalls();

  const TraceView* trace_ = nullptr;
  std::optional<AllocationReader> allocations_;
  SegmentNotes<SegmentCalls> segments_;
  absl::flat_hash_map<Edge, Costs> edges_;
};

}  // namespace startrail
