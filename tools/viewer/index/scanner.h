// Adds up chunks into buckets. The first pass and every re-reading use it, so they agree.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "proto/flow/call_gate.h"
#include "tools/analyzer/model/run_part.h"
#include "tools/viewer/index/catalog.h"
#include "tools/viewer/index/segment_counts.h"
#include "tools/viewer/index/site_table.h"
#include "tools/viewer/index/time_bucket.h"

namespace startrail::viewer {

struct Event {
  Key key = 0;
  ThreadIndex thread_index = 0;
  bool missed = false;
  std::optional<uint16_t> offset;  // of an instruction
  TracePosition position{};        // how much had happened before it
};

class Scanner {
 public:
  static constexpr size_t kMaxStack = 256;  // the frames of a stack that a bucket keeps
  // Called between two steps. Gives the step at which to be called next, or nothing to stop.
  using OnCut = std::function<std::optional<uint64_t>(Scanner&)>;

  // How far it has come towards and through the call that --at chose, between two chunks.
  struct CallProgress {
    uint64_t chunks = 0;
    CallGate::State gate;  // of that call's thread
  };

  // It counts only what `threads` do in the part. A chosen call must have a start.
  Scanner(const Schema& schema, const Program& program, Catalog& catalog,
          const ChosenThreads& threads, const RunPart& part, const TracePosition& start,
          uint64_t first_cut, OnCut on_cut, size_t segment_memory);

  // False once it was told to stop. Entities and tables must be in the program already.
  bool Play(const TraceItem& item);
  const FlowDecoder::State& StateOf(ThreadId thread) const;
  void Restore(const Checkpoint& checkpoint);
  const SiteTable& sites() const { return sites_; }
  // Before any chunk, so that a site's first event can be a miss.
  void Restore(const SiteTarget& last) { sites_.Restore(last, catalog_); }

  absl::flat_hash_set<MethodId> MethodsWithFrames() const;
  // Between two chunks, when tokens may change their meaning. Keeps the last targets of the sites
  // of the methods that pass.
  void StartEra(absl::FunctionRef<bool(MethodId)> keeps);

  CallProgress call_progress() const;
  void Restore(const CallProgress& progress);

  const TracePosition& position() const { return position_; }
  // About how long its steps took, where one in a repeated segment takes 1.
  uint64_t effort() const { return effort_; }
  // All since the last one.
  TimeBucket TakeBucket();
  // From now on, hands over each event of the table.
  void Watch(const EventTable& table, std::function<void(const Event&)> on_event);

 private:
  struct Visitor;
  struct Thread {
    // Those in the chosen part of the run.
    std::span<const Frame> frames() const {
      return gate.open() ? std::span(decoder.stack()).subspan(gate.below)
                         : std::span<const Frame>();
    }

    FlowDecoder decoder;
    CallGate::State gate{0};
    std::vector<Key> contexts = {};    // of those frames
    std::vector<uint64_t> since = {};  // of the frames in the last sample
    size_t least_depth = 0;            // since that sample
  };
  using Site = SiteTable::Site;
  struct CachedContext {
    MethodId method = MethodId::kNone;
    Key parent = 0;
    Key child = 0;
  };

  Thread& ThreadOf(ThreadId id);
  void SetUpGate();
  void SwitchTo(ThreadId id);
  void SampleStack();
  // Moves the counters' sums into the bucket, as those of that thread.
  void Drain(ThreadIndex thread_index);
  // Puts all that has been counted into the bucket.
  void Settle();
  void PlayChunk(const Chunk& chunk);
  void PlayFlow(uint64_t count);
  void PlayStretch(const Stretch& stretch);
  void FeedWords(std::span<const uint32_t> words);
  void PlayRecord(const Record& record);
  void Advance(uint64_t steps);

  Key TopContext() const;
  void PushContext(MethodId method);
  void Count(SeriesId series, Key key, uint64_t amount);
  void Hit(EventTable& table, SeriesId count, SeriesId misses, const Site& site, Target& target,
           uint64_t id);
  void Allocate(Site& site, ClassId id, uint64_t size);
  void ReportInstructions(Token token, uint32_t skip);

  const Program& program_;
  const FlowTables& tables_;
  Catalog& catalog_;
  const ChosenThreads& chosen_;
  const RunPart& part_;
  uint64_t chunks_ = 0;
  const RecordType* allocation_;  // null unless each one is recorded
  bool has_stacks_;
  TracePosition position_;
  uint64_t effort_ = 0;
  std::optional<uint64_t> next_cut_;
  OnCut on_cut_;

  TimeBucket bucket_;
  std::vector<Counter> counters_;  // by series
  FlowWalker walker_;
  SegmentCounts segments_;
  std::optional<CallGate> gate_;
  std::map<ThreadId, Thread> threads_;
  ThreadId thread_id_ = ThreadId::kNone;
  Thread* thread_ = nullptr;
  ThreadIndex thread_index_ = 0;
  bool ran_ = false;   // since the last sample of the stack
  size_t drains_ = 0;  // into this bucket
  // The methods that the last word ended, from the top down, and its step.
  std::vector<MethodId> left_;
  uint64_t left_at_ = 0;
  size_t least_depth_before_left_ = 0;
  // The clock runs evenly through the steps of a chunk.
  Range chunk_;

  SiteTable sites_;
  std::vector<CachedContext> context_cache_;
  const EventTable* watched_ = nullptr;
  std::function<void(const Event&)> on_event_;
};

}  // namespace startrail::viewer
