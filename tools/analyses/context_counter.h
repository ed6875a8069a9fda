// Charges each cost of a run to its node in the calling-context tree. CallTree keeps that tree, and
// CallGraph sums it up by method. In a trace without call stacks, an allocation has its own method
// as its only frame.
//
// A segment that keeps coming is summed up once as a small tree of its own. Wherever it runs in a
// context where it has run before, one count stands for all of that. See docs/design/flow.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "proto/flow/flow_walker.h"
#include "tools/analyses/allocation_reader.h"
#include "tools/analyses/context_tree.h"
#include "tools/analyses/costs.h"
#include "tools/analyses/labels.h"
#include "tools/analyzer/operation.h"

namespace startrail {

class ContextCounter : public Operation {
 public:
  struct Options {
    // A frame that gets no label is left out, and its costs go to its caller.
    LabelRule labels = {};
    bool by_thread = false;        // the root's children are threads, by name
    bool by_class = false;         // an allocation goes to a leaf that names the object's class
    size_t max_nodes = 1'000'000;  // about 130 bytes each
    // What makes a subtree heavy. Without it, its largest share of any measure.
    std::optional<Measure> weight = {};
    // Is added to the label of a frame that was entered before the recording began.
    Labels::Id inherited_mark = 0;
  };

  explicit ContextCounter(Options options) : options_(std::move(options)) {}

  Needs needs() const final { return {.flow = true, .flow_calls = kEveryFlowCall | kFlowStretch}; }
  void Start(const TraceView& trace) override;
  std::unique_ptr<Shard> OpenShard(ThreadId thread, const FlowDecoder& decoder) final;
  bool TakesRetired() const override { return true; }
  void OnRetire(const TraceView& trace, const RetiredCode& code) override;
  void Finish(const TraceView& trace, const Profile& profile, const Coverage& coverage) override;

  const Labels& labels() const { return *labels_; }

 protected:
  // The tree has `max_nodes`, and its costs are up to date. This has to call Fold.
  virtual void MakeRoom() = 0;
  // Leaves only the nodes that are `kept`, which needs their parents kept, and those that are on a
  // stack. Each other subtree becomes one child with the label `folded`, or with kNone is dropped.
  void Fold(std::vector<bool> kept, Labels::Id folded);

  const Options options_;
  std::optional<Labels> labels_;
  ContextTree tree_;
  // By node, without its children. The root, or a thread, has what no labelled frame was on the
  // stack for.
  std::vector<Costs> costs_ = std::vector<Costs>(1);

 private:
  class ContextShard;

  // The first contexts stand for frames that were there: the one below those that the segment
  // resumes, and then each of those.
  struct SegmentTree {
    struct Context {
      uint32_t parent = 0;
      Labels::Id label = Labels::kNone;
      Costs costs = {};
    };
    std::vector<Context> contexts;
    std::vector<uint8_t> left;  // the context of each frame that it leaves on the stack
  };
  // A segment in one context.
  struct Placement {
    uint32_t first_node = 0;  // in `placed_nodes_`: one for each left frame, then for each context
    uint64_t runs = 0;        // that are not in the costs yet
  };

  uint32_t Child(uint32_t parent, Labels::Id label);
  void EnsureRoom();
  void ChargePlacements();

  std::optional<AllocationReader> allocations_;
  const TraceView* trace_ = nullptr;
  absl::flat_hash_set<std::vector<uint32_t>*> stacks_;  // of the living threads
  size_t room_ = options_.max_nodes;
  SegmentNotes<SegmentTree> segments_;
  absl::flat_hash_map<uint64_t, Placement> placements_;  // by segment, and by the node on top
  std::vector<uint32_t> placed_nodes_;
};

}  // namespace startrail
