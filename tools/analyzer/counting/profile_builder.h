// Counts a trace into its Profile. Its shards turn the flow into batches of events, and the
// counters take those on other cores while the next are decoded. So one busy thread uses several.
// docs/design/flow.md explains the parts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/serial_worker.h"
#include "proto/flow/flow_walker.h"
#include "tools/analyzer/counting/event_batch.h"
#include "tools/analyzer/counting/path_counter.h"
#include "tools/analyzer/operation.h"

namespace startrail {

class ProfileBuilder final : public Transformer {
 public:
  // Uses up to `jobs` threads, the caller's among them. Results do not depend on that.
  ProfileBuilder(SpaceRule rule, size_t jobs);
  ~ProfileBuilder() override;

  Needs needs() const override {
    return {.flow = true, .flow_calls = kEveryFlowCall | kFlowStretch};
  }
  void Start(const TraceView& trace) override;
  std::unique_ptr<Shard> OpenShard(ThreadId thread, const FlowDecoder& decoder) override;
  void Contribute(Profile& profile, bool last) override;
  bool TakesRetired() const override { return true; }
  // Straight after Contribute, as is the next.
  void OnRetire(const TraceView& trace, const RetiredCode& code) override;
  // The classes that a later profile can name though no call has them any more.
  void AddWantedClasses(const Program& program,
                        absl::flat_hash_set<ClassId>& wanted) const override;

  // Lets the counters catch up with the shards.
  void Wait();
  // Ends their threads, whatever they have left to do.
  void Stop() { workers_.clear(); }
  const Flaws& flaws() const { return flaws_; }

 private:
  class CountingShard;
  struct Counters;

  struct SegmentNote {
    uint8_t exits = 0;
    bool defined : 1 = false;
    bool has_receivers : 1 = false;
    bool has_allocations : 1 = false;
  };

  // The batch to add to, with room for a stretch, and with this thread running.
  EventBatch& BatchFor(uint32_t thread);
  void Mark(CountEvent::Kind kind, uint32_t thread);
  void AddStretch(uint32_t thread, const Stretch& stretch);
  void AddSegments(FlowWalker& walker, size_t& count, FlowDecoder& decoder);
  void AddRun(EventBatch& batch, SegmentNote note, uint32_t segment, uint32_t depth);
  // Gives the number of exits.
  uint32_t AddSteps(std::span<const Step> steps, uint32_t depth);
  SegmentNote Define(const Stretch& stretch);
  void AddPathCounts(uint32_t thread, const Record& record);
  void HandOver();

  const SpaceRule rule_;
  const Program* program_ = nullptr;
  const RecordType* path_counts_ = nullptr;
  bool has_stacks_ = false;
  const size_t batch_size_;
  std::deque<EventBatch> batches_;  // used in turn
  size_t reused_batches_ = 0;
  EventBatch* batch_ = nullptr;  // the open one
  SegmentNotes<SegmentNote> segments_;
  uint32_t thread_ = 0;
  uint32_t last_serial_ = 0;
  absl::flat_hash_map<uint32_t, ThreadId> thread_ids_;  // by serial number
  std::vector<uint32_t> ended_threads_;                 // since the last Contribute
  uint64_t exits_ = 0;
  std::map<MethodId, uint64_t> exceptions_;
  Flaws flaws_;
  std::unique_ptr<Counters> counters_;
  std::vector<SerialWorker> workers_;  // last, so that they stop first
};

}  // namespace startrail
