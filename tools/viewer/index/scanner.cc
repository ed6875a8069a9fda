#include "tools/viewer/index/scanner.h"

#include <algorithm>
#include <utility>
#include <variant>

#include "tools/analyzer/model/needs.h"
#include "tools/analyzer/replay/retired_classes.h"
#include "tools/viewer/index/names.h"

namespace startrail::viewer {
namespace {

constexpr int kContextCacheBits = 16;
// Past this many runs of cells, a bucket is worth packing.
constexpr size_t kLooseDrains = 8;
// What these add to the effort of a step.
constexpr uint64_t kFedWordEffort = 7;
constexpr uint64_t kRecordEffort = 19;
// Of the memory for segments, about this much goes to the cases of each.
constexpr size_t kBytesPerSegment = 512;

}  // namespace

inline Key Scanner::TopContext() const {
  return thread_->contexts.empty() ? Catalog::kRootContext : thread_->contexts.back();
}

inline void Scanner::PushContext(MethodId method) {
  const Key parent = TopContext();
  const uint64_t mixed = (static_cast<uint64_t>(method) << 24 ^ parent) * 0x9e3779b97f4a7c15U;
  CachedContext& cached = context_cache_[mixed >> (64 - kContextCacheBits)];
  if (cached.method != method || cached.parent != parent) {
    cached = {method, parent, catalog_.Context(parent, method)};
  }
  thread_->contexts.push_back(cached.child);
}

inline void Scanner::Count(SeriesId series, Key key, uint64_t amount) {
  counters_[series].Add(key, amount);
  if (segments_.noting()) segments_.NoteCount(series, key, amount);
}

inline void Scanner::Hit(EventTable& table, SeriesId count, SeriesId misses, const Site& site,
                         Target& target, uint64_t id) {
  const bool missed = target.id != id && target.key != Target::kNone;
  if (missed || target.key == Target::kNone) {
    if (missed && !target.varies) {
      sites_.Vary(site, misses, target);
      segments_.Vary(target);
    }
    target.id = id;
    target.key = table.Pair(site.packed, id);
  }
  Count(count, target.key, 1);
  // The first event at a site may miss in one run of a segment and not in the next, so such a miss
  // stays out of the note. Those of later events at that site are the same in every run.
  if (segments_.noting() && segments_.NoteFirstVisit(target, misses)) {
    if (missed) counters_[misses].Add(target.key, 1);
  } else if (missed) {
    Count(misses, target.key, 1);
  }
  if (watched_ == &table) on_event_({target.key, thread_index_, missed, std::nullopt, position_});
}

struct Scanner::Visitor : FlowVisitor {
  void Inherit(const Frame& frame) { scanner.PushContext(frame.method); }

  void Enter(const Path& path) {
    scanner.PushContext(path.method);
    if (!scanner.has_stacks_) return;
    scanner.Count(kContextCalls, thread.contexts.back(), 1);
    Site& site = thread.contexts.size() > 1
                     ? scanner.sites_.Of(thread.decoder.stack().end()[-2].last)
                     : scanner.sites_.root();
    scanner.Hit(scanner.catalog_.calls(), kCallCount, kCallMisses, site, site.call,
                static_cast<uint64_t>(path.method));
    ++scanner.position_[kCalls];
  }

  void Run(Token token, uint32_t skip) {
    if (scanner.watched_ != nullptr) scanner.ReportInstructions(token, skip);
    const uint32_t instructions = scanner.tables_[token].instructions - skip;
    scanner.Count(kContextBytecodes, thread.contexts.back(), instructions);
    scanner.position_[kBytecodes] += instructions;
  }

  void CallReceiver(Token token, ClassId id) {
    if (id == ClassId::kNone) return;
    Site& site = scanner.sites_.Of(token);
    scanner.Hit(scanner.catalog_.receivers(), kReceiverCount, kReceiverMisses, site, site.receiver,
                static_cast<uint64_t>(id));
  }

  void Allocation(Token token, ClassId id, uint32_t length) {
    if (scanner.allocation_ == nullptr) return;
    Site& site = scanner.sites_.Of(token);
    if (std::exchange(site.allocated_id, id) != id || !site.allocated)
      site.allocated = scanner.program_.Class(id).layout;
    scanner.Allocate(site, id, site.allocated ? site.allocated->SizeOf(length) : 0);
  }

  void Exit(const Frame& frame, bool /*by_exception*/) {
    thread.contexts.pop_back();
    thread.least_depth = std::min(thread.least_depth, thread.contexts.size());
    if (one_word) scanner.left_.push_back(frame.method);
  }

  Scanner& scanner;
  Thread& thread;
  bool one_word;
};

Scanner::Scanner(const Schema& schema, const Program& program, Catalog& catalog,
                 const ChosenThreads& threads, const RunPart& part, const TracePosition& start,
                 uint64_t first_cut, OnCut on_cut, size_t segment_memory)
    : program_(program),
      tables_(program.tables()),
      catalog_(catalog),
      chosen_(threads),
      part_(part),
      allocation_(IsRecorded(schema, "ObjectAlloc") ? schema.Find("ObjectAlloc") : nullptr),
      has_stacks_(HasCallStacks(schema)),
      position_(start),
      next_cut_(first_cut),
      on_cut_(std::move(on_cut)),
      counters_(catalog.series()),
      walker_(tables_, segment_memory / kBytesPerSegment),
      segments_(counters_, position_, segment_memory),
      sites_(tables_),
      context_cache_(size_t{1} << kContextCacheBits) {
  bucket_.begin = start;
  if (!part.follows_calls()) return;
  SetUpGate();
  gate_->SkipItsCall();
}

void Scanner::SetUpGate() {
  CallGate::MethodTest under = MethodsMatching(part_.under, program_);
  if (part_.at.empty()) {
    gate_.emplace(tables_, std::move(under));
  } else {
    gate_.emplace(tables_, MethodsMatching({"*"}, program_), part_.call ? part_.call->number : 1,
                  std::move(under));
  }
}

absl::flat_hash_set<MethodId> Scanner::MethodsWithFrames() const {
  absl::flat_hash_set<MethodId> methods;
  for (const auto& [id, thread] : threads_) AddMethodsOf(thread.decoder.state(), tables_, methods);
  return methods;
}

void Scanner::StartEra(absl::FunctionRef<bool(MethodId)> keeps) {
  Settle();
  segments_.Clear();
  walker_.ForgetSegments();
  sites_.StartEra(keeps);
}

Scanner::CallProgress Scanner::call_progress() const {
  const auto thread = part_.call ? threads_.find(part_.call->start->thread) : threads_.end();
  return {chunks_, thread == threads_.end() ? CallGate::State() : thread->second.gate};
}

void Scanner::Restore(const CallProgress& progress) {
  chunks_ = progress.chunks;
  if (part_.call) ThreadOf(part_.call->start->thread).gate = progress.gate;
}

bool Scanner::Play(const TraceItem& item) {
  if (const auto* chunk = std::get_if<Chunk>(&item)) {
    // The chosen call is entered in that chunk.
    if (part_.call && chunks_ == part_.call->start->chunk) SetUpGate();
    ++chunks_;
    if (chunk->thread == ThreadId::kNone || chosen_.Has(chunk->thread)) PlayChunk(*chunk);
  } else if (const auto* checkpoint = std::get_if<Checkpoint>(&item)) {
    Restore(*checkpoint);
  } else {
    for (auto& [id, thread] : threads_) Restore(Checkpoint{id, {}});
  }
  return next_cut_.has_value();
}

void Scanner::PlayChunk(const Chunk& chunk) {
  uint64_t steps = chunk.words.size();
  bool timed = false;
  for (const Entry& entry : chunk.entries) {
    const RecordType* type = entry.record.type;
    if (type != nullptr && type->kind != RecordKind::kEvent) continue;
    ++steps;
    const RecordPlan* plan = type == nullptr ? nullptr : catalog_.PlanOf(*type);
    timed |= plan != nullptr && plan->time_field;
  }
  if (steps == 0) return;
  SwitchTo(chunk.thread);
  // The frames of a checkpoint have no contexts yet.
  for (const Frame& frame : thread_->frames().subspan(thread_->contexts.size()))
    PushContext(frame.method);
  sites_.Grow();
  chunk_ = {position_, position_};
  chunk_.end[kSteps] += steps;
  // In a chunk without flow, the clock follows the records' own times.
  if (!chunk.words.empty() || !timed) chunk_.end[kClock] = std::max(position_[kClock], chunk.time);
  Advance(0);
  walker_.Start(chunk.words);
  size_t done = 0;
  for (const Entry& entry : chunk.entries) {
    PlayFlow(entry.position - std::exchange(done, entry.position));
    if (!next_cut_) return;
    if (entry.record.type != nullptr) {
      PlayRecord(entry.record);
    } else {
      FeedWords({&entry.word, 1});
      Advance(1);
    }
  }
  PlayFlow(chunk.words.size() - done);
}

void Scanner::PlayFlow(uint64_t count) {
  while (count > 0 && next_cut_) {
    // The last word before a cut goes alone, so that left_ has the frames that it ended.
    const uint64_t room = watched_ != nullptr ? 1 : *next_cut_ - position_[kSteps];
    const size_t taken = std::clamp<uint64_t>(room - 1, 1, count);
    size_t left = taken;
    if (taken == 1) FeedWords(walker_.NextWords(left));
    while (left > 0) PlayStretch(walker_.Next(left, thread_->decoder));
    if (taken > 1) left_.clear();
    count -= taken;
    Advance(taken);
  }
}

void Scanner::PlayStretch(const Stretch& stretch) {
  Thread& thread = *thread_;
  if (!stretch.usual || (gate_ && gate_->MayMoveIn(stretch, thread.gate)))
    return FeedWords(stretch.words);
  if (!thread.gate.open()) return thread.decoder.Apply(stretch.effect);
  if (!stretch.cached()) return FeedWords(stretch.words);
  const size_t depth = thread.contexts.size();
  if (segments_.Repeat(stretch, thread.decoder.stack(), thread.contexts, thread_index_)) {
    thread.least_depth = std::min(thread.least_depth, depth - stretch.effect.ended());
    return thread.decoder.Apply(stretch.effect);
  }
  FeedWords(stretch.words);
  segments_.EndNote(thread.contexts);
  if (!segments_.full()) return;
  Settle();
  segments_.Clear();
}

[[gnu::flatten]] void Scanner::FeedWords(std::span<const uint32_t> words) {
  Visitor visitor{{}, *this, *thread_, words.size() == 1};
  left_.clear();
  left_at_ = position_[kSteps] + 1;
  least_depth_before_left_ = thread_->least_depth;
  gate_ ? gate_->Feed(words, thread_->decoder, thread_->gate, visitor)
        : thread_->decoder.Feed(words, visitor);
  effort_ += words.size() * kFedWordEffort;
}

void Scanner::PlayRecord(const Record& record) {
  if (record.type->kind != RecordKind::kEvent) return;
  if (!thread_->gate.open() && thread_id_ != ThreadId::kNone) return Advance(1);
  if (record.type == allocation_) {
    const std::vector<Frame>& stack = thread_->decoder.stack();
    const uint64_t packed =
        record.type->FindField("method_id")
            ? PackSite(MethodId{record.Get("method_id").number}, record.Get("offset").number)
            : PackSite(stack.empty() ? MethodId::kNone : stack.back().method, std::nullopt);
    Allocate(sites_.At(packed), ClassId{record.Get("class_id").number}, record.Get("size").number);
  } else if (RecordPlan* plan = catalog_.PlanOf(*record.type)) {
    if (plan->time_field) {
      position_[kClock] = std::max(position_[kClock], record.values[*plan->time_field].number);
    }
    const Key key = catalog_.KeyOf(*plan, record);
    const std::vector<Measure>& measures = plan->table->measures;
    counters_[measures[0].series].Add(key, 1);
    for (size_t i = 0; i < plan->amount_fields.size(); ++i) {
      const uint64_t amount = record.values[plan->amount_fields[i]].number;
      if (amount != 0) counters_[measures[i + 1].series].Add(key, amount);
    }
    if (watched_ == plan->table) on_event_({key, thread_index_, false, std::nullopt, position_});
  }
  effort_ += kRecordEffort;
  Advance(1);
}

void Scanner::Advance(uint64_t steps) {
  ran_ |= steps != 0;
  effort_ += steps;
  position_[kSteps] += steps;
  const unsigned __int128 span = chunk_.end[kClock] - chunk_.begin[kClock];
  const uint64_t elapsed = span * (position_[kSteps] - chunk_.begin[kSteps]) / chunk_.steps();
  position_[kClock] = std::max(position_[kClock], chunk_.begin[kClock] + elapsed);
  if (next_cut_ == position_[kSteps]) next_cut_ = on_cut_(*this);
}

void Scanner::Allocate(Site& site, ClassId id, uint64_t size) {
  Hit(catalog_.objects(), kObjectCount, kObjectMisses, site, site.object,
      static_cast<uint64_t>(id));
  if (size == 0) return;
  Count(kObjectBytes, site.object.key, size);
  if (has_stacks_) Count(kContextBytes, TopContext(), size);
  position_[kBytes] += size;
}

[[gnu::noinline]] void Scanner::ReportInstructions(Token token, uint32_t skip) {
  if (watched_ != &catalog_.instructions()) return;
  const Path& path = tables_[token];
  std::vector<const Instruction*> instructions;
  const bool known = program_.Expand(token, instructions);
  Event event{catalog_.instructions().Pair(static_cast<uint64_t>(path.method), 0), thread_index_,
              false, std::nullopt, position_};
  for (uint32_t i = skip; i < path.instructions; ++i, ++event.position[kBytecodes]) {
    if (known) event.offset = instructions[i]->offset;
    on_event_(event);
  }
}

const FlowDecoder::State& Scanner::StateOf(ThreadId thread) const {
  static const FlowDecoder::State idle;
  const auto found = threads_.find(thread);
  return found == threads_.end() ? idle : found->second.decoder.state();
}

Scanner::Thread& Scanner::ThreadOf(ThreadId id) {
  const auto [found, added] = threads_.try_emplace(id, Thread{FlowDecoder(tables_)});
  if (added && gate_) found->second.gate = {};
  return found->second;
}

void Scanner::Restore(const Checkpoint& checkpoint) {
  Thread& thread = ThreadOf(checkpoint.thread);
  const std::vector<Frame> before = thread.decoder.stack();
  // The replay reports a checkpoint that makes no sense.
  thread.decoder.Restore(program_.Knows(checkpoint.state) ? checkpoint.state
                                                          : FlowDecoder::State());
  const std::vector<Frame>& stack = thread.decoder.stack();
  const size_t confirmed = before.empty() ? stack.size() : ConfirmedFrames(before, stack);
  const bool call_goes_on = part_.call && confirmed > thread.gate.next_below();
  if (gate_ && !call_goes_on) thread.gate = gate_->StateAt(stack);
  thread.least_depth = std::min(thread.least_depth, thread.frames().size());
  thread.contexts.clear();
}

void Scanner::SwitchTo(ThreadId id) {
  if (thread_ != nullptr && id == thread_id_) return;
  const ThreadIndex thread_index = catalog_.IndexOf(id);
  if (thread_index != thread_index_ && ran_) {
    SampleStack();
    Drain(thread_index_);
  }
  if (thread_ != nullptr && thread_->decoder.idle()) threads_.erase(thread_id_);
  thread_id_ = id;
  thread_ = &ThreadOf(id);
  thread_index_ = thread_index;
}

void Scanner::SampleStack() {
  if (!std::exchange(ran_, false)) return;
  EventTable& instructions = catalog_.instructions();
  const std::span<const Frame> stack = thread_->frames();
  const bool returned = !left_.empty() && left_at_ == position_[kSteps];
  if (!has_stacks_ || (stack.empty() && !returned)) return;
  std::vector<uint64_t>& since = thread_->since;
  since.resize(std::min(since.size(), returned ? least_depth_before_left_ : thread_->least_depth));
  since.resize(std::min(stack.size() + (returned ? left_.size() : 0), kMaxStack),
               position_[kSteps]);
  thread_->least_depth = std::min(stack.size(), kMaxStack);
  bucket_.thread_index = thread_index_;
  bucket_.stack.clear();
  for (const Frame& frame : stack.first(thread_->least_depth)) {
    bucket_.stack.push_back({frame.method, since[bucket_.stack.size()]});
    counters_[kOnStack].Add(instructions.Pair(static_cast<uint64_t>(frame.method), 0), 1);
  }
  // A short method is entered and left within one word. Without this, no sample would have it.
  for (auto method = left_.rbegin(); bucket_.stack.size() < since.size(); ++method)
    bucket_.stack.push_back({*method, since[bucket_.stack.size()]});
}

void Scanner::Drain(ThreadIndex thread_index) {
  const Counter& bytecodes = counters_[kContextBytecodes];
  for (const Key context : bytecodes.touched()) {
    counters_[kInstructionCount].Add(catalog_.MethodKeyOf(context), bytecodes[context]);
  }
  for (SeriesId series = 0; series < counters_.size(); ++series) {
    if (!counters_[series].empty()) counters_[series].Drain(thread_index, bucket_.cells[series]);
  }
  ++drains_;
}

void Scanner::Settle() {
  for (std::optional<ThreadIndex> thread_index = thread_index_; thread_index;
       thread_index = segments_.AnyUnflushedThread()) {
    segments_.Flush(*thread_index);
    Drain(*thread_index);
  }
}

TimeBucket Scanner::TakeBucket() {
  SampleStack();
  Settle();
  if (std::exchange(drains_, 0) > kLooseDrains) bucket_.Pack(counters_[kContextCalls]);
  bucket_.end = position_;
  for (auto& [series, cells] : bucket_.cells) cells.shrink_to_fit();
  TimeBucket next;
  next.begin = position_;
  return std::exchange(bucket_, std::move(next));
}

void Scanner::Watch(const EventTable& table, std::function<void(const Event&)> on_event) {
  watched_ = &table;
  on_event_ = std::move(on_event);
}

}  // namespace startrail::viewer
