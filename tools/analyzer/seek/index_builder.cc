#include "tools/analyzer/seek/index_builder.h"

#include <algorithm>
#include <map>

#include "absl/container/flat_hash_map.h"
#include "proto/flow/flow_walker.h"
#include "proto/records/entry_codec.h"
#include "tools/analyzer/operations/coverage_notes.h"
#include "tools/analyzer/replay.h"

namespace startrail {
namespace {

// In one section. The others share their counts, or virtual threads would swell the index.
constexpr size_t kThreadsWithOwnCalls = 64;

class IndexBuilder : public Operation {
 public:
  IndexBuilder(const TraceReader& reader, SectionSize size, SeekIndex& index)
      : reader_(reader), index_(index), cutter_(reader, size, index) {}

  Needs needs() const override {
    Needs needs{
        .flow = true, .flow_calls = kFlowEnter | kFlowExit | kFlowStretch, .records = kNoRecords};
    if (!HasCallStacks(reader_.header().schema)) needs.events = {kNeedEntries, kNeedExits};
    return needs;
  }

  std::unique_ptr<Shard> OpenShard(ThreadId thread, const FlowDecoder& decoder) override {
    threads_[thread].decoder = &decoder;
    return std::make_unique<ThreadShard>(*this, thread, decoder);
  }

  bool AfterChunk(const Chunk& chunk) override {
    KeepProgram(chunk);
    index_.set_end_time(std::max(index_.end_time(), chunk.time));
    const FlowDecoder* const decoder = threads_[chunk.thread].decoder;
    if (const std::optional<uint64_t> time = FirstTimeOf(chunk)) {
      Move(chunk.thread, decoder != nullptr ? decoder->state() : FlowDecoder::State(),
           std::exchange(least_depth_, SIZE_MAX), *time, chunk.time);
    }
    if (decoder == nullptr) threads_.erase(chunk.thread);
    Section& section = cutter_.section();
    if (cutter_.EndChunk(chunk)) Fill(section);
    return true;
  }

  void Finish(const TraceView& /*trace*/, const Profile& /*profile*/,
              const Coverage& coverage) override {
    Fill(cutter_.section());
    for (const std::string& problem : coverage.problems) index_.add_problems(problem);
    for (const std::string& note : CoverageNotes(reader_, coverage)) index_.add_notes(note);
  }

 private:
  using CallCounts = absl::flat_hash_map<MethodId, uint64_t>;

  struct Thread {
    const FlowDecoder* decoder = nullptr;  // null once it has ended
    FlowDecoder::State state;              // before the chunk that is being replayed
  };

  struct Segment {
    uint64_t runs = 0;
    std::optional<std::vector<MethodId>> entered;
  };

  struct ThreadShard : Shard {
    ThreadShard(IndexBuilder& builder, ThreadId id, const FlowDecoder& decoder)
        : builder(builder), id(id), stack(decoder.stack()) {}

    void OnEnter(MethodId method) override { ++builder.CallsOf(id)[method]; }
    void OnExit(MethodId /*method*/, bool /*by_exception*/) override {
      builder.least_depth_ = std::min(builder.least_depth_, stack.size() - 1);
    }
    bool TakeStretch(const Stretch& stretch) override {
      builder.CallsOf(id);
      if (stretch.cached()) {
        builder.CountRun(stretch);
      } else {
        for (const Step& step : stretch.steps()) {
          if (step.enters != 0) OnEnter(MethodId{step.method});
        }
      }
      builder.least_depth_ = std::min(builder.least_depth_, stretch.depth - stretch.effect.ended());
      return true;
    }
    // A checkpoint has no time of its own, so it takes the latest so far.
    void OnRestart(const FlowDecoder::State* checkpoint) override {
      const FlowDecoder::State next = checkpoint != nullptr ? *checkpoint : FlowDecoder::State();
      const uint64_t time = next.stack.empty() ? UINT64_MAX : builder.index_.end_time();
      builder.Move(id, next, ConfirmedFrames(stack, next.stack), time, time);
    }
    void Close() override { builder.threads_[id].decoder = nullptr; }

    IndexBuilder& builder;
    const ThreadId id;
    const std::vector<Frame>& stack;
  };

  // A segment's calls are multiplied out only when its thread's turn or the section ends.
  void CountRun(const Stretch& stretch) {
    Segment& segment = segments_.Of(stretch, [this] { AddRuns(); });
    if (segment.runs++ != 0) return;
    if (!segment.entered) {
      segment.entered.emplace();
      for (const Step& step : stretch.steps()) {
        if (step.enters != 0) segment.entered->push_back(MethodId{step.method});
      }
    }
    with_runs_.push_back(stretch.segment);
  }

  void AddRuns() {
    for (const uint32_t id : std::exchange(with_runs_, {})) {
      Segment& segment = segments_[id];
      for (const MethodId method : *segment.entered) (*callers_counts_)[method] += segment.runs;
      segment.runs = 0;
    }
  }

  CallCounts& CallsOf(ThreadId thread) {
    if (caller_ != thread) {
      AddRuns();
      const bool own = calls_.size() < kThreadsWithOwnCalls || calls_.contains(thread);
      callers_counts_ = &calls_[own ? thread : ThreadId::kNone];
      caller_ = thread;
    }
    return *callers_counts_;
  }

  // The thread has come to `next`, by way of a stack that had only `least_depth` frames.
  void Move(ThreadId thread, const FlowDecoder::State& next, size_t least_depth,
            uint64_t first_time, uint64_t last_time) {
    FlowDecoder::State& state = threads_[thread].state;
    cutter_.KeepState(thread, state);
    Section::Activity*& activity = activities_[thread];
    if (activity == nullptr) {
      activity = cutter_.section().add_activities();
      activity->set_thread(static_cast<uint64_t>(thread));
      activity->set_least_depth(state.stack.size());
      activity->set_first_time(first_time);
    }
    activity->set_least_depth(std::min(activity->least_depth(), least_depth));
    activity->set_first_time(std::min(activity->first_time(), first_time));
    activity->set_idle_from(next.stack.empty() ? last_time : UINT64_MAX);
    state = next;
  }

  void KeepProgram(const Chunk& chunk) {
    EntryList kept;
    ForEachRecord(&chunk, [&](const Record& record) {
      if (record.type->kind != RecordKind::kEntity && record.type->kind != RecordKind::kTable)
        return;
      kept.AddRecord(0, *record.type, record.values);
    });
    if (!kept.empty()) index_.add_program(kept.bytes());
  }

  void Fill(Section& section) {
    AddRuns();
    for (const auto& [thread, counts] : std::exchange(calls_, {})) {
      Section::Calls& calls = *section.add_calls();
      calls.set_thread(static_cast<uint64_t>(thread));
      // In order, they compress well.
      for (const auto& [method, count] : std::map(counts.begin(), counts.end())) {
        calls.add_methods(static_cast<uint64_t>(method));
        calls.add_counts(count);
      }
    }
    caller_.reset();
    activities_.clear();
  }

  const TraceReader& reader_;
  SeekIndex& index_;
  SectionCutter cutter_;
  absl::flat_hash_map<ThreadId, Thread> threads_;
  SegmentNotes<Segment> segments_;
  std::vector<uint32_t> with_runs_;  // of the latest caller
  size_t least_depth_ = SIZE_MAX;    // in the chunk
  // These are of the section.
  absl::flat_hash_map<ThreadId, Section::Activity*> activities_;
  std::map<ThreadId, CallCounts> calls_;
  std::optional<ThreadId> caller_;  // the latest
  CallCounts* callers_counts_ = nullptr;
};

}  // namespace

absl::StatusOr<SeekIndex> BuildIndex(TraceReader& reader, SectionSize size) {
  SeekIndex index;
  IndexBuilder builder(reader, size, index);
  const absl::StatusOr<Coverage> coverage = Replay(reader, builder, {.jobs = 1});
  if (!coverage.ok()) return coverage.status();
  return index;
}

std::optional<uint64_t> ClockOf(const Record& record) {
  if (record.type == nullptr || record.type->name != "Clock") return std::nullopt;
  return record.Get("time").number;
}

std::optional<uint64_t> FirstTimeOf(const Chunk& chunk) {
  const auto is_word = [](const Entry& entry) { return entry.record.type == nullptr; };
  if (chunk.words.empty() && std::ranges::none_of(chunk.entries, is_word)) return std::nullopt;
  for (const Entry& entry : chunk.entries) {
    if (const std::optional<uint64_t> time = ClockOf(entry.record)) return time;
  }
  return chunk.time;
}

}  // namespace startrail
