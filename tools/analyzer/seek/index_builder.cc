#include "tools/analyzer/seek/index_builder.h"

#include <algorithm>
#include <map>

#include "absl/container/flat_hash_map.h"
#include "proto/flow/flow_walker.h"
#include "proto/records/entry_codec.h"
#include "tools/analyzer/model/class_archive.h"
#include "tools/analyzer/model/program_codec.h"
#include "tools/analyzer/model/throws.h"
#include "tools/analyzer/operations/coverage_notes.h"
#include "tools/analyzer/replay.h"
#include "tools/analyzer/seek/call_counts.h"

namespace startrail {
namespace {

// In one section. The others share their counts, or virtual threads would swell the index.
constexpr size_t kThreadsWithOwnCalls = 64;

class IndexBuilder : public Operation {
 public:
  IndexBuilder(const TraceReader& reader, SectionSize size, IndexWithArchive& out)
      : reader_(reader), out_(out), index_(out.index), cutter_(reader, size, index_) {}

  Needs needs() const override {
    Needs needs{.flow = true,
                .flow_calls = kFlowEnter | kFlowExit | kFlowPath | kFlowStretch,
                .records = std::vector{kThrowRecord},
                .recall = true};
    if (!HasCallStacks(reader_.header().schema)) needs.events = {kNeedEntries, kNeedExits};
    return needs;
  }

  void Start(const TraceView& trace) override { program_ = &trace.program; }

  std::unique_ptr<Shard> OpenShard(ThreadId thread, const FlowDecoder& decoder) override {
    threads_[thread].decoder = &decoder;
    return std::make_unique<ThreadShard>(*this, thread, decoder);
  }

  bool AfterChunk(const Chunk& chunk) override {
    KeepThreads(chunk);
    index_.set_end_time(std::max(index_.end_time(), chunk.time));
    const FlowDecoder* const decoder = threads_[chunk.thread].decoder;
    const InChunk done = std::exchange(chunk_, {});
    if (chunk.thread != ThreadId::kNone) {
      Section::Activity& activity =
          Move(chunk.thread, decoder != nullptr ? decoder->state() : FlowDecoder::State(),
               done.least_depth, FirstTimeOf(chunk).value_or(UINT64_MAX), chunk.time);
      activity.set_bytecodes(activity.bytecodes() + done.bytecodes);
      activity.set_calls(activity.calls() + done.calls);
      activity.set_inherits(activity.inherits() || done.inherits);
    }
    if (decoder == nullptr) threads_.erase(chunk.thread);
    Section& section = cutter_.section();
    if (cutter_.EndChunk(chunk)) Fill(section);
    return true;
  }

  bool TakesRetired() const override { return true; }
  void OnRetire(const TraceView& trace, const RetiredCode& /*code*/) override {
    Fill(cutter_.section());
    cutter_.EndEra(trace.program);
    for (; paged_sections_ < index_.eras().rbegin()->end(); ++paged_sections_) {
      for (Section::Counts& calls : *index_.mutable_sections(paged_sections_)->mutable_calls())
        MoveToPages(calls, *trace.program.archive());
    }
    segments_ = {};
    entered_.resize(1);
    slot_of_.clear();
    slots_.clear();
  }
  // A throw is found by the name of any ancestor of its class.
  void AddWantedClasses(const Program& /*program*/,
                        absl::flat_hash_set<ClassId>& wanted) const override {
    wanted.insert(thrown_.begin(), thrown_.end());
  }

  void Finish(const TraceView& trace, const Profile& /*profile*/,
              const Coverage& coverage) override {
    Fill(cutter_.section());
    index_.set_names(EncodeNames(trace.program));
    index_.set_files(EncodeFiles(trace.program));
    index_.set_tables(EncodeTables(trace.program));
    const ClassArchive& archive = *trace.program.archive();
    index_.set_archive(archive.Directory());
    out_.archive_file = archive.file();
    status = archive.status();
    for (const std::string& problem : coverage.problems) index_.add_problems(problem);
    for (const std::string& note : CoverageNotes(reader_, coverage)) index_.add_notes(note);
  }

  absl::Status status;

 private:
  struct InChunk {
    size_t least_depth = SIZE_MAX;
    uint64_t bytecodes = 0;
    uint64_t calls = 0;
    bool inherits = false;
  };

  struct Thread {
    const FlowDecoder* decoder = nullptr;  // null once it has ended
    FlowDecoder::State state;              // before the chunk that is being replayed
  };

  // Small, as each run of a segment touches it.
  struct Segment {
    uint32_t runs = 0;
    uint32_t bytecodes = 0;
    uint32_t first_entered = 0;  // in `entered_`, from 1; 0 if it is not known yet
    uint16_t calls = 0;
    uint16_t ended = 0;
  };

  struct ThreadShard : Shard {
    ThreadShard(IndexBuilder& builder, ThreadId id, const FlowDecoder& decoder)
        : builder(builder), id(id), stack(decoder.stack()) {}

    void OnEnter(MethodId method) override {
      builder.SwitchTo(id);
      builder.AddCalls(builder.SlotOf(method), 1);
      ++builder.chunk_.calls;
    }
    void OnInherit(MethodId /*method*/, bool idle) override { builder.chunk_.inherits |= !idle; }
    void OnPath(Token token, uint32_t skip) override {
      builder.chunk_.bytecodes += builder.program_->tables()[token].instructions - skip;
    }
    void OnExit(MethodId /*method*/, bool /*by_exception*/) override {
      builder.chunk_.least_depth = std::min(builder.chunk_.least_depth, stack.size() - 1);
    }
    void OnRecord(const Record& record) override {
      if (id == ThreadId::kNone || !IsNewThrow(*builder.program_, record)) return;
      ++builder.throws_[id][record.Get("class_id").number];
      builder.thrown_.insert(ClassId{record.Get("class_id").number});
    }
    bool TakeStretch(const Stretch& stretch) override {
      builder.SwitchTo(id);
      InChunk& done = builder.chunk_;
      if (stretch.cached()) return builder.CountRun(builder.Learn(stretch), stretch.depth, done);
      for (const Step& step : stretch.steps()) {
        if (step.enters != 0) OnEnter(MethodId{step.method});
        done.bytecodes += step.instructions;
      }
      done.least_depth = std::min(done.least_depth, stretch.depth - stretch.effect.ended());
      return true;
    }
    void TakeSegments(FlowWalker& walker, size_t& count, FlowDecoder& decoder) override {
      InChunk done = builder.chunk_;
      const size_t known = builder.segments_.all().size();
      walker.TakeSegments(count, decoder, [&](uint32_t segment, size_t depth) {
        return segment < known && builder.CountRun(segment, depth, done);
      });
      builder.chunk_ = done;
    }
    // A checkpoint has no time of its own, so it takes the latest so far.
    void OnRestart(const FlowDecoder::State* checkpoint) override {
      const FlowDecoder::State next = checkpoint != nullptr ? *checkpoint : FlowDecoder::State();
      const uint64_t time = next.stack.empty() ? UINT64_MAX : builder.index_.end_time();
      const size_t confirmed = ConfirmedFrames(stack, next.stack);
      Section::Activity& activity = builder.Move(id, next, confirmed, time, time);
      activity.set_inherits(activity.inherits() || confirmed < next.stack.size());
    }
    void Close() override { builder.threads_[id].decoder = nullptr; }

    IndexBuilder& builder;
    const ThreadId id;
    const std::vector<Frame>& stack;
  };

  uint32_t Learn(const Stretch& stretch) {
    Segment& segment = segments_.Of(stretch, [this] {
      AddRuns();
      entered_.resize(1);
    });
    if (segment.first_entered != 0) return stretch.segment;
    segment.first_entered = entered_.size();
    segment.ended = stretch.effect.ended();
    for (const Step& step : stretch.steps()) {
      if (step.enters != 0) entered_.push_back(SlotOf(MethodId{step.method}));
      segment.bytecodes += step.instructions;
    }
    segment.calls = entered_.size() - segment.first_entered;
    return stretch.segment;
  }

  // A segment's calls are multiplied out only when its thread's turn or the section ends.
  bool CountRun(uint32_t id, size_t depth, InChunk& done) {
    Segment& segment = segments_[id];
    if (segment.first_entered == 0) return false;
    if (segment.runs++ == 0) with_runs_.push_back(id);
    done.least_depth = std::min(done.least_depth, depth - segment.ended);
    done.bytecodes += segment.bytecodes;
    done.calls += segment.calls;
    return true;
  }

  void AddRuns() {
    for (const uint32_t id : with_runs_) {
      Segment& segment = segments_[id];
      for (const uint32_t slot : std::span(entered_).subspan(segment.first_entered, segment.calls))
        AddCalls(slot, segment.runs);
      segment.runs = 0;
    }
    with_runs_.clear();
  }

  uint32_t SlotOf(MethodId method) {
    const auto [known, added] = slot_of_.try_emplace(method, slots_.size());
    if (added) slots_.emplace_back(method, 0);
    return known->second;
  }

  void AddCalls(uint32_t slot, uint64_t calls) {
    if (slots_[slot].second == 0) used_slots_.push_back(slot);
    slots_[slot].second += calls;
  }

  void SwitchTo(ThreadId thread) {
    if (caller_ == thread) return;
    AddRuns();
    const bool own = calls_.size() < kThreadsWithOwnCalls || calls_.contains(caller_);
    for (const uint32_t slot : used_slots_) {
      auto& [method, calls] = slots_[slot];
      calls_[own ? caller_ : ThreadId::kNone][static_cast<uint64_t>(method)] +=
          std::exchange(calls, 0);
    }
    used_slots_.clear();
    caller_ = thread;
  }

  // The thread has come to `next`, by way of a stack that had only `least_depth` frames.
  Section::Activity& Move(ThreadId thread, const FlowDecoder::State& next, size_t least_depth,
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
    return *activity;
  }

  void KeepThreads(const Chunk& chunk) {
    EntryList kept;
    ForEachRecord(&chunk, [&](const Record& record) {
      const RecordType& type = *record.type;
      if (type.kind == RecordKind::kEntity && type.name != "Class" && type.name != "Method")
        kept.AddRecord(0, type, record.values);
    });
    if (!kept.empty()) index_.add_threads(std::string(kept.bytes()));
  }

  using Counts = std::map<ThreadId, absl::flat_hash_map<uint64_t, uint64_t>>;

  static void Store(const Counts& counts,
                    google::protobuf::RepeatedPtrField<Section::Counts>& out) {
    for (const auto& [thread, by_id] : counts) {
      Section::Counts& stored = *out.Add();
      stored.set_thread(static_cast<uint64_t>(thread));
      std::vector<std::pair<uint64_t, uint64_t>> sorted(by_id.begin(), by_id.end());
      std::ranges::sort(sorted);
      for (const auto& [id, count] : sorted) {
        stored.add_ids(id);
        stored.add_counts(count);
      }
    }
  }

  void Fill(Section& section) {
    SwitchTo(ThreadId::kNone);
    Store(std::exchange(calls_, {}), *section.mutable_calls());
    Store(std::exchange(throws_, {}), *section.mutable_throws());
    activities_.clear();
  }

  const TraceReader& reader_;
  IndexWithArchive& out_;
  SeekIndex& index_;
  SectionCutter cutter_;
  int paged_sections_ = 0;
  absl::flat_hash_map<ThreadId, Thread> threads_;
  SegmentNotes<Segment> segments_;
  const Program* program_ = nullptr;
  // Each method has a slot, with the calls of it by the latest caller.
  absl::flat_hash_map<MethodId, uint32_t> slot_of_;
  std::vector<std::pair<MethodId, uint64_t>> slots_;
  std::vector<uint32_t> entered_ = {0};  // the slots that each segment enters
  ThreadId caller_ = ThreadId::kNone;
  std::vector<uint32_t> used_slots_;
  std::vector<uint32_t> with_runs_;
  InChunk chunk_;
  absl::flat_hash_set<ClassId> thrown_;
  // These are of the section.
  absl::flat_hash_map<ThreadId, Section::Activity*> activities_;
  Counts calls_;
  Counts throws_;
};

}  // namespace

absl::StatusOr<IndexWithArchive> BuildIndex(TraceReader& reader, SectionSize size) {
  IndexWithArchive index;
  IndexBuilder builder(reader, size, index);
  const absl::StatusOr<Coverage> coverage =
      Replay(reader, builder, {.jobs = 1, .retired_bytes = size.retired_bytes});
  if (!coverage.ok()) return coverage.status();
  if (!builder.status.ok()) return builder.status;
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
