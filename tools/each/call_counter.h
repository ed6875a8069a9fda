// Measures each call of the chosen methods, with all that it calls and all that it hands to other
// threads. docs/design/tasks.md has a worked example.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "proto/flow/flow_walker.h"
#include "proto/records/waiting_tasks.h"
#include "tools/analyses/allocation_reader.h"
#include "tools/analyses/context_tree.h"
#include "tools/analyzer/operation.h"
#include "tools/each/call_choice.h"
#include "tools/each/call_table.h"
#include "tools/each/segment_plan.h"

namespace startrail {

class CallCounter : public Operation {
 public:
  // The first call of this row that costs as much, or else the nearest.
  struct OneCall {
    std::string row;  // its KeyOf
    uint64_t bytecodes = 0;
  };
  struct Options {
    CallChoice choice;
    SpaceRule spaces = {};
    bool with_shares = false;
    // Gives the calling contexts of that call, and no table.
    std::optional<OneCall> one_call = {};
  };
  // By node of a tree, without its children; by label, without a tree.
  using Shares = absl::flat_hash_map<uint32_t, CostShare>;

  explicit CallCounter(Options options);
  ~CallCounter() override;

  Needs needs() const override;
  void Start(const TraceView& trace) override;
  std::unique_ptr<Shard> OpenShard(ThreadId thread, const FlowDecoder& decoder) override;
  void Observe(ThreadId thread, const Record& record) override;
  bool AfterChunk(const Chunk& /*chunk*/) override { return distance_ != 0; }
  bool TakesRetired() const override { return true; }
  void OnRetire(const TraceView& trace, const RetiredCode& code) override;
  void Finish(const TraceView& trace, const Profile& profile, const Coverage& coverage) override;

  CallTable& table() { return table_; }
  // These are for `one_call`. The tree may have nodes of other calls too.
  const ContextTree& tree() const { return tree_; }
  const Labels& labels() const { return *labels_; }
  const Shares& contexts() const { return contexts_; }

 private:
  class CallShard;
  struct Call;
  struct Row {
    CallRow figures;
    Shares shares = {};
  };
  // Where costs go.
  struct Account {
    std::shared_ptr<Call> call;
    Booking booking = Booking::kWork;
    uint32_t share = 0;
  };

  MeasuredMethod Describe(MethodId id);
  uint32_t ShareOf(uint32_t caller, Labels::Id callee);
  // The last reference to it is gone.
  void Complete(const Call& call);
  Row& RowOf(const Call& call);
  // No more will be seen of the calls that are under way.
  void CutWaitingTasks();

  const Options options_;
  const TraceView* trace_ = nullptr;
  std::optional<CallChooser> chooser_;
  std::optional<Labels> labels_;
  std::optional<AllocationReader> allocations_;
  absl::flat_hash_map<MethodId, MeasuredMethod> methods_;
  absl::flat_hash_map<std::string, uint32_t> row_numbers_;
  std::deque<Row> rows_;
  CallTable table_;
  ContextTree tree_;
  Shares contexts_;
  uint64_t distance_ = UINT64_MAX;  // of their call's cost from the one that is wanted
  SegmentNotes<SegmentPlan> plans_;
  absl::flat_hash_set<CallShard*> shards_;
  WaitingTasks<Account> waiting_;  // last, as its calls complete into the others
};

}  // namespace startrail
