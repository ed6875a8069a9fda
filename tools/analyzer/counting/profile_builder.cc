#include "tools/analyzer/counting/profile_builder.h"

#include <algorithm>
#include <array>
#include <utility>

#include "tools/analyzer/counting/allocation_counter.h"
#include "tools/analyzer/counting/branch_counter.h"
#include "tools/analyzer/counting/receiver_counter.h"
#include "tools/analyzer/counting/record_counter.h"

namespace startrail {
namespace {

// A batch that stays on one core should fit its cache. One that is handed over should be worth the
// time that it takes to wake a thread.
constexpr size_t kOwnBatchSize = size_t{1} << 12;
constexpr size_t kSharedBatchSize = size_t{1} << 15;
constexpr size_t kBatchesUnderWay = 8;
constexpr size_t kShares = 3;

}  // namespace

struct ProfileBuilder::Counters {
  Counters(const TraceView& trace, const SpaceRule& rule)
      : records(trace.header.schema, trace.program),
        paths(trace.program, rule),
        branches(trace.program),
        receivers(trace.program) {}

  // The counters share nothing, so each of these shares of the work can have a thread.
  void Count(const EventBatch& batch, size_t share) {
    if (share == 0) return branches.Count(batch);
    if (share == 1) return receivers.Count(batch);
    paths.Count(batch);
    allocations.Count(batch);
  }

  RecordCounter records;  // the shards' own
  alignas(64) PathCounter paths;
  alignas(64) BranchCounter branches;
  alignas(64) ReceiverCounter receivers;
  alignas(64) AllocationCounter allocations;
};

class ProfileBuilder::CountingShard final : public Shard {
 public:
  CountingShard(ProfileBuilder& builder, uint32_t serial, const FlowDecoder& decoder)
      : builder_(builder), serial_(serial), stack_(decoder.stack()) {}

  bool TakeStretch(const Stretch& stretch) override {
    if (!unwinding_) builder_.AddStretch(serial_, stretch);
    return !unwinding_;
  }

  void TakeSegments(FlowWalker& walker, size_t& count, FlowDecoder& decoder) override {
    builder_.AddSegments(walker, count, decoder);
  }

  void OnRecord(const Record& record) override {
    if (record.type->kind != RecordKind::kEvent) return;
    if (record.type == builder_.path_counts_) return builder_.AddPathCounts(serial_, record);
    builder_.counters_->records.Count(record,
                                      stack_.empty() ? MethodId::kNone : stack_.back().method);
  }

  void OnEnter(MethodId /*method*/) override {
    unwinding_ = false;
    Batch().paths.Add(
        {stack_.back().last, CountEvent::kStep, static_cast<uint32_t>(stack_.size())});
  }
  void OnExit(MethodId /*method*/, bool /*by_exception*/) override { ++builder_.exits_; }
  void OnPath(Token token, uint32_t skip) override {
    unwinding_ = false;
    Batch().paths.Add({token, skip == 0 ? CountEvent::kStep : CountEvent::kPartialPath, skip});
  }
  void OnCallReceiver(Token token, ClassId class_id) override {
    Batch().receivers.Add({token, CountEvent::kStep, static_cast<uint32_t>(class_id)},
                          class_id != ClassId::kNone);
  }
  void OnAllocation(Token token, ClassId class_id, uint32_t length) override {
    Batch().allocations.Put({{token, CountEvent::kStep, static_cast<uint32_t>(class_id)}, length},
                            true);
  }
  // An exception counts where it is thrown, and not in the frames that it passes through.
  void OnThrow(Token /*token*/, bool caught) override {
    if (std::exchange(unwinding_, !caught) || builder_.path_counts_ != nullptr) return;
    ++builder_.exceptions_[stack_.back().method];
  }

  void OnRestart(const FlowDecoder::State* checkpoint) override {
    if (checkpoint != nullptr) return;
    unwinding_ = false;
    builder_.Mark(CountEvent::kGap, serial_);
  }
  void Close() override {
    builder_.Mark(CountEvent::kThreadEnd, serial_);
    builder_.ended_threads_.push_back(serial_);
  }

 private:
  EventBatch& Batch() { return builder_.BatchFor(serial_); }

  ProfileBuilder& builder_;
  const uint32_t serial_;
  const std::vector<Frame>& stack_;
  bool unwinding_ = false;  // an exception has just ended a frame
};

ProfileBuilder::ProfileBuilder(SpaceRule rule, size_t jobs)
    : rule_(std::move(rule)),
      batch_size_(jobs > 1 ? kSharedBatchSize : kOwnBatchSize),
      batch_(&batches_.emplace_back(batch_size_)),
      workers_(std::min(jobs - 1, kShares)) {}

ProfileBuilder::~ProfileBuilder() = default;

void ProfileBuilder::Start(const TraceView& trace) {
  program_ = &trace.program;
  path_counts_ = trace.header.schema.Find("PathCounts");
  has_stacks_ = HasCallStacks(trace.header.schema);
  counters_ = std::make_unique<Counters>(trace, rule_);
}

std::unique_ptr<Shard> ProfileBuilder::OpenShard(ThreadId thread, const FlowDecoder& decoder) {
  thread_ids_[++last_serial_] = thread;
  return std::make_unique<CountingShard>(*this, last_serial_, decoder);
}

inline EventBatch& ProfileBuilder::BatchFor(uint32_t thread) {
  if (batch_->longest() >= batch_size_) [[unlikely]] {
    HandOver();
  }
  if (thread_ != thread) [[unlikely]] {
    batch_->ForEachList([&](auto& list) { list.Add({0, CountEvent::kThread, thread}); });
    thread_ = thread;
  }
  return *batch_;
}

void ProfileBuilder::Mark(CountEvent::Kind kind, uint32_t thread) {
  BatchFor(thread_).ForEachList([&](auto& list) { list.Add({0, kind, thread}); });
}

void ProfileBuilder::AddStretch(uint32_t thread, const Stretch& stretch) {
  EventBatch& batch = BatchFor(thread);
  const auto depth = static_cast<uint32_t>(stretch.depth);
  if (!stretch.cached()) {
    exits_ += AddSteps(stretch.steps(), depth);
    return;
  }
  SegmentNote& note = segments_.Of(stretch, [&] {
    batch.ForEachList([](auto& list) { list.Add({0, CountEvent::kForget}); });
  });
  if (!note.defined) note = Define(stretch);
  AddRun(batch, note, stretch.segment, depth);
}

inline void ProfileBuilder::AddRun(EventBatch& batch, SegmentNote note, uint32_t segment,
                                   uint32_t depth) {
  const CountEvent run{segment, CountEvent::kSegment, depth};
  batch.paths.Add(run);
  batch.receivers.Add(run, note.has_receivers);
  batch.allocations.Add(run, note.has_allocations);
  exits_ += note.exits;
}

// A cached stretch came just before, so the thread and the notes are the right ones.
[[gnu::flatten]] void ProfileBuilder::AddSegments(FlowWalker& walker, size_t& count,
                                                  FlowDecoder& decoder) {
  EventBatch& batch = *batch_;
  const std::span<const SegmentNote> notes = segments_.all();
  size_t room = batch_size_ - std::min(batch_size_, batch.longest());
  walker.TakeSegments(count, decoder, [&](uint32_t segment, size_t depth) {
    if (room-- == 0 || segment >= notes.size() || !notes[segment].defined) return false;
    AddRun(batch, notes[segment], segment, depth);
    return true;
  });
}

uint32_t ProfileBuilder::AddSteps(std::span<const Step> steps, uint32_t depth) {
  EventBatch& batch = *batch_;
  uint32_t exits = 0;
  for (const Step& step : steps) {
    const CountEvent operand{step.token, CountEvent::kStep, step.operand};
    batch.paths.Add({step.token, CountEvent::kStep, (depth + step.level) * step.enters});
    batch.receivers.Add(operand, step.has_call_receiver * step.operand != 0);
    batch.allocations.Put({operand, step.length}, step.allocates != 0);
    exits += step.returns;
  }
  return exits;
}

ProfileBuilder::SegmentNote ProfileBuilder::Define(const Stretch& stretch) {
  std::array<size_t, 3> starts{};
  size_t* start = starts.data();
  batch_->ForEachList([&](auto& list) {
    list.Add({stretch.segment, CountEvent::kDefinition});
    *start++ = list.size();
  });
  const uint8_t exits = AddSteps(stretch.steps(), CountEvent::kDefinitionDepth);
  start = starts.data();
  batch_->ForEachList([&](auto& list) {
    list[*start - 1].value = list.size() - *start;
    ++start;
  });
  return {exits, true, batch_->receivers.size() > starts[1],
          batch_->allocations.size() > starts[2]};
}

void ProfileBuilder::AddPathCounts(uint32_t thread, const Record& record) {
  BatchFor(thread);
  Wait();
  const FlowTables& tables = program_->tables();
  const auto add_runs = [&](const PathCount& runs) {
    // A flow of calls has the entries already.
    counters_->paths.Count(runs, !has_stacks_ && tables[runs.token].enters());
    counters_->branches.Count(runs);
  };
  const auto add_exceptions = [&](const PathCount& thrown) {
    exceptions_[tables[thrown.token].method] += thrown.count;
  };
  if (!DecodePathCounts(record.Get("paths").bytes, tables, add_runs) ||
      !DecodePathCounts(record.Get("exceptions").bytes, tables, add_exceptions)) {
    flaws_.emplace("a PathCounts record names a path that is in no flow table",
                   program_->Thread(thread_ids_[thread]).name);
  }
}

void ProfileBuilder::HandOver() {
  if (workers_.empty()) return Wait();
  batch_->tokens = program_->tables().size();
  // Decoding and the last share take about as long as the other two.
  const size_t handed = workers_.size() == kShares ? kShares : kShares - 1;
  for (size_t share = 0; share < handed; ++share) {
    workers_[share % workers_.size()].Add(
        [this, share, batch = batch_] { counters_->Count(*batch, share); });
  }
  if (handed < kShares) counters_->Count(*batch_, handed);
  if (batches_.size() < kBatchesUnderWay) {
    batch_ = &batches_.emplace_back(batch_size_);
  } else {
    for (SerialWorker& worker : workers_)
      worker.Wait((kBatchesUnderWay - 1) * (workers_.size() == 1 ? 2 : 1));
    batch_ = &batches_[reused_batches_++ % kBatchesUnderWay];
    batch_->ForEachList([](auto& list) { list.Clear(); });
  }
}

void ProfileBuilder::Wait() {
  for (SerialWorker& worker : workers_) worker.Wait();
  batch_->tokens = program_->tables().size();
  for (size_t share = 0; share < kShares; ++share) counters_->Count(*batch_, share);
  batch_->ForEachList([](auto& list) { list.Clear(); });
}

void ProfileBuilder::OnRetire(const TraceView& /*trace*/, const RetiredCode& code) {
  counters_->paths.ForgetTokens();
  counters_->branches.Forget(code.methods);
  counters_->receivers.Forget(code.methods);
}

void ProfileBuilder::AddWantedClasses(const Program& /*program*/,
                                      absl::flat_hash_set<ClassId>& wanted) const {
  wanted.merge(counters_->receivers.Latest());
}

void ProfileBuilder::Contribute(Profile& profile, bool /*last*/) {
  Wait();
  RecordCounter& records = counters_->records;
  Profile own;
  std::map<uint32_t, ThreadProfile> threads;
  counters_->paths.Take(own, threads, flaws_);
  counters_->branches.Take(own);
  counters_->receivers.Take(own);
  counters_->allocations.Take(*program_, own);
  for (const auto& [serial, thread] : threads) {
    own.threads[thread_ids_[serial]].app_instructions += thread.app_instructions;
    own.threads[thread_ids_[serial]].lib_instructions += thread.lib_instructions;
  }
  for (const uint32_t serial : std::exchange(ended_threads_, {})) thread_ids_.erase(serial);
  for (const auto& [id, count] : std::exchange(exceptions_, {})) own.methods[id].exceptions = count;
  own.exits = std::exchange(exits_, 0);

  if (records.counts_entries()) {
    for (auto& [id, method] : own.methods) method.entries = 0;
  }
  if (records.counts_allocations()) own.allocations.clear();
  for (const AllocationProfile& allocation : own.allocations) {
    const ClassInfo& info = program_->Class(allocation.class_id);
    if (!info.layout && records.has_sizes()) {
      flaws_.emplace("an allocated class has no layout", info.name);
    }
  }
  profile.Add(own);
  profile.Add(records.Take());
}

}  // namespace startrail
