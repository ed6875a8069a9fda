#include "tools/viewer/index/scanner.h"

#include <algorithm>
#include <utility>

#include "tools/analyzer/model/needs.h"
#include "tools/viewer/index/names.h"

namespace startrail::viewer {
namespace {

constexpr int kContextCacheBits = 16;
// Past this many runs of cells, a segment is worth packing.
constexpr size_t kLooseDrains = 8;
// What these add to the effort of a step.
constexpr uint64_t kFedWordEffort = 7;
constexpr uint64_t kRecordEffort = 19;

}  // namespace

inline Scanner::Site& Scanner::SiteOf(Token token) {
  Site*& site = site_of_token_[token];
  if (site != nullptr) return *site;
  const Path& path = tables_[token];
  const bool placed = token > path.first_token + kReturnNode;
  site = &SiteAt(PackSite(path.method, placed ? std::optional(path.offset) : std::nullopt));
  return *site;
}

inline Key Scanner::ChildContext(Key parent, MethodId method) {
  const uint64_t mixed = (static_cast<uint64_t>(method) << 24 ^ parent) * 0x9e3779b97f4a7c15U;
  CachedContext& cached = context_cache_[mixed >> (64 - kContextCacheBits)];
  if (cached.method != method || cached.parent != parent) {
    cached = {method, parent, catalog_.Context(parent, method)};
  }
  return cached.child;
}

inline Key Scanner::ContextAt(size_t depth) {
  if (thread_->contexts.size() != depth) CatchUp(depth);
  return depth == 0 ? Catalog::kRootContext : thread_->contexts.back();
}

inline void Scanner::Count(SeriesId series, Key key, uint64_t amount) {
  counters_[series].Add(key, amount);
  if (memo_.noting()) memo_.NoteCount(series, key, amount);
}

inline void Scanner::Hit(Subject& subject, SeriesId count, SeriesId misses, const Site& site,
                         Target& target, uint64_t id) {
  const bool missed = target.id != id && target.key != Target::kNone;
  if (missed || target.key == Target::kNone) {
    if (missed && !target.varies) Vary(site, misses, target);
    target.id = id;
    target.key = subject.Pair(site.packed, id);
  }
  Count(count, target.key, 1);
  // Whether a phrase's first event at a site misses is not the phrase's to say.
  if (memo_.noting() && memo_.NoteFirstVisit(target, misses)) {
    if (missed) counters_[misses].Add(target.key, 1);
  } else if (missed) {
    Count(misses, target.key, 1);
  }
  if (watched_ == &subject) on_event_({target.key, lane_, missed, std::nullopt, mark_});
}

struct Scanner::Visitor {
  void Enter(const Path& path) {
    if (!scanner.has_stacks_) return;
    const size_t depth = stack.size();
    const Key context = scanner.ChildContext(scanner.ContextAt(depth - 1), path.method);
    scanner.thread_->contexts.push_back(context);
    scanner.Count(kContextCalls, context, 1);
    Site& site = depth > 1 ? scanner.SiteOf(stack[depth - 2].last) : scanner.sites_[0];
    scanner.Hit(scanner.catalog_.calls(), kCallCount, kCallMisses, site, site.call,
                static_cast<uint64_t>(path.method));
    ++scanner.mark_[kCalls];
  }

  void Run(Token token, uint32_t skip) {
    if (scanner.watched_ != nullptr) scanner.ReportInstructions(token, skip);
    const uint32_t instructions = scanner.tables_[token].instructions - skip;
    scanner.Count(kContextBytecodes, scanner.ContextAt(stack.size()), instructions);
    scanner.mark_[kBytecodes] += instructions;
  }

  void Operand(Token token, ClassId id, uint32_t length) {
    const Operands operands = scanner.tables_[token].operands;
    if (operands == Operands::kCallReceiver && id != ClassId::kNone) {
      Site& site = scanner.SiteOf(token);
      scanner.Hit(scanner.catalog_.receivers(), kReceiverCount, kReceiverMisses, site,
                  site.receiver, static_cast<uint64_t>(id));
    } else if ((operands == Operands::kInstance || operands == Operands::kArray) &&
               scanner.allocation_ != nullptr) {
      Site& site = scanner.SiteOf(token);
      if (std::exchange(site.allocated_id, id) != id || site.allocated == nullptr) {
        site.allocated = &scanner.program_.Class(id);
      }
      const std::optional<ObjectLayout>& layout = site.allocated->layout;
      scanner.Allocate(site, id, layout ? layout->SizeOf(length) : 0);
    }
  }

  void Exit(const Frame& frame, bool by_exception) {
    if (by_exception) scanner.memo_.Abandon();
    std::vector<Key>& contexts = scanner.thread_->contexts;
    if (contexts.size() == stack.size()) contexts.pop_back();
    size_t& least_depth = scanner.thread_->least_depth;
    scanner.least_depth_before_left_ = least_depth;
    least_depth = std::min(least_depth, stack.size() - 1);
    scanner.left_ = frame.method;
    scanner.left_at_ = scanner.mark_[kSteps] + 1;
  }

  // Replay reports faults.
  void Fault(uint32_t /*word*/) { scanner.memo_.Abandon(); }
  void Throw(Token /*token*/, bool /*caught*/) {}

  Scanner& scanner;
  const std::vector<Frame>& stack;
};

Scanner::Scanner(const Schema& schema, const Program& program, Catalog& catalog, const Mark& start,
                 uint64_t first_cut, OnCut on_cut, size_t memo_memory)
    : program_(program),
      tables_(program.tables()),
      catalog_(catalog),
      allocation_(IsRecorded(schema, "ObjectAlloc") ? schema.Find("ObjectAlloc") : nullptr),
      has_stacks_(HasCallStacks(schema)),
      mark_(start),
      next_cut_(first_cut),
      on_cut_(std::move(on_cut)),
      counters_(catalog.series()),
      memo_(tables_, counters_, mark_, memo_memory),
      sites_(1),
      packed_sites_{{0, &sites_[0]}},
      context_cache_(size_t{1} << kContextCacheBits) {
  segment_.begin = start;
}

bool Scanner::Play(const PackedChunk& chunk, std::span<const Entry> entries,
                   const PhraseBook& book) {
  uint64_t steps = chunk.words;
  bool timed = false;
  for (const Entry& entry : entries) {
    const RecordType* type = entry.record.type;
    if (type != nullptr && type->kind != RecordKind::kEvent) continue;
    ++steps;
    const RecordPlan* plan = type == nullptr ? nullptr : catalog_.PlanOf(*type);
    timed |= plan != nullptr && plan->time_field;
  }
  if (steps == 0) return next_cut_.has_value();
  SwitchTo(chunk.thread);
  site_of_token_.GrowTo(tables_.size());
  chunk_ = {mark_, mark_};
  chunk_.end[kSteps] += steps;
  // Records that stand alone know their time better than their chunk does.
  if (chunk.words != 0 || !timed) chunk_.end[kClock] = std::max(mark_[kClock], chunk.time);
  Advance(0);
  if (chunk.book != 0) memo_.Use(book);
  Flow flow{{}, chunk.phrases, chunk.rest, book};
  size_t done = 0;
  for (const Entry& entry : entries) {
    PlayFlow(flow, entry.position - std::exchange(done, entry.position));
    if (entry.record.type == nullptr) {
      PlayWords({&entry.word, 1});
    } else {
      PlayRecord(entry.record);
    }
  }
  PlayFlow(flow, chunk.words - done);
  return next_cut_.has_value();
}

void Scanner::PlayFlow(Flow& flow, uint64_t count) {
  while (count > 0 && next_cut_) {
    if (flow.words.empty() && watched_ == nullptr && has_stacks_) {
      count -= PlayPhrases(flow, std::min(count, *next_cut_ - mark_[kSteps] - 1));
    }
    if (flow.words.empty() && count > 0) {
      flow.words = flow.phrases.empty() ? flow.rest : flow.book[flow.phrases.front()];
      if (!flow.phrases.empty()) flow.phrases = flow.phrases.subspan(1);
    }
    const size_t taken = std::min<uint64_t>(count, flow.words.size());
    PlayWords(flow.words.first(taken));
    flow.words = flow.words.subspan(taken);
    count -= taken;
  }
}

uint64_t Scanner::PlayPhrases(Flow& flow, uint64_t room) {
  uint64_t left = room;
  while (!flow.phrases.empty()) {
    memo_.Repeat(flow.phrases, left, CaughtUpStack());
    if (flow.phrases.empty()) break;
    const std::span<const uint32_t> words = flow.book[flow.phrases.front()];
    if (words.size() > left) break;
    FeedWords(words);
    memo_.EndNote(CaughtUpStack());
    flow.phrases = flow.phrases.subspan(1);
    left -= words.size();
    if (!memo_.full()) continue;
    Settle();
    memo_.Clear();
  }
  if (left == room) return 0;
  left_ = MethodId::kNone;
  Advance(room - left);
  return room - left;
}

ThreadStack Scanner::CaughtUpStack() {
  ContextAt(thread_->decoder.stack().size());
  // The decoder's Restore would copy the whole stack for each phrase.
  return {const_cast<FlowDecoder::State&>(thread_->decoder.state()), thread_->contexts,
          thread_->least_depth, lane_};
}

[[gnu::flatten]] void Scanner::FeedWords(std::span<const uint32_t> words) {
  FlowDecoder& decoder = thread_->decoder;
  Visitor visitor{*this, decoder.stack()};
  for (const uint32_t word : words) decoder.Feed(word, visitor);
  effort_ += words.size() * kFedWordEffort;
}

void Scanner::PlayWords(std::span<const uint32_t> words) {
  while (!words.empty() && next_cut_) {
    // The last word before a cut goes alone, so that left_at_ can tell whether it returned.
    const uint64_t room = watched_ != nullptr ? 1 : *next_cut_ - mark_[kSteps];
    const size_t count = std::clamp<uint64_t>(room - 1, 1, words.size());
    FeedWords(words.first(count));
    if (count > 1) left_ = MethodId::kNone;
    words = words.subspan(count);
    Advance(count);
  }
}

void Scanner::PlayRecord(const Record& record) {
  if (record.type->kind != RecordKind::kEvent || !next_cut_) return;
  if (record.type == allocation_) {
    const std::vector<Frame>& stack = thread_->decoder.stack();
    const uint64_t packed =
        record.type->FindField("method_id")
            ? PackSite(MethodId{record.Get("method_id").number}, record.Get("offset").number)
            : PackSite(stack.empty() ? MethodId::kNone : stack.back().method, std::nullopt);
    Allocate(SiteAt(packed), ClassId{record.Get("class_id").number}, record.Get("size").number);
  } else if (RecordPlan* plan = catalog_.PlanOf(*record.type)) {
    if (plan->time_field) {
      mark_[kClock] = std::max(mark_[kClock], record.values[*plan->time_field].number);
    }
    const Key key = catalog_.KeyOf(*plan, record);
    const std::vector<Measure>& measures = plan->subject->measures;
    counters_[measures[0].series].Add(key, 1);
    for (size_t i = 0; i < plan->amount_fields.size(); ++i) {
      const uint64_t amount = record.values[plan->amount_fields[i]].number;
      if (amount != 0) counters_[measures[i + 1].series].Add(key, amount);
    }
    if (watched_ == plan->subject) on_event_({key, lane_, false, std::nullopt, mark_});
  }
  effort_ += kRecordEffort;
  Advance(1);
}

void Scanner::Advance(uint64_t steps) {
  ran_ |= steps != 0;
  effort_ += steps;
  mark_[kSteps] += steps;
  const unsigned __int128 span = chunk_.end[kClock] - chunk_.begin[kClock];
  const uint64_t elapsed = span * (mark_[kSteps] - chunk_.begin[kSteps]) / chunk_.steps();
  mark_[kClock] = std::max(mark_[kClock], chunk_.begin[kClock] + elapsed);
  if (next_cut_ == mark_[kSteps]) next_cut_ = on_cut_(*this);
}

[[gnu::noinline]] void Scanner::Vary(const Site& site, SeriesId misses, Target& target) {
  first_targets_.push_back({site.packed, misses, target.id});
  varied_.push_back(&target);
  memo_.Vary(target);
}

void Scanner::Allocate(Site& site, ClassId id, uint64_t size) {
  Hit(catalog_.objects(), kObjectCount, kObjectMisses, site, site.object,
      static_cast<uint64_t>(id));
  if (size == 0) return;
  Count(kObjectBytes, site.object.key, size);
  if (has_stacks_) Count(kContextBytes, ContextAt(thread_->decoder.stack().size()), size);
  mark_[kBytes] += size;
}

[[gnu::noinline]] void Scanner::ReportInstructions(Token token, uint32_t skip) {
  if (watched_ != &catalog_.instructions()) return;
  const Path& path = tables_[token];
  std::vector<const Instruction*> instructions;
  const bool known = program_.Expand(token, instructions);
  Event event{catalog_.instructions().Pair(static_cast<uint64_t>(path.method), 0), lane_, false,
              std::nullopt, mark_};
  for (uint32_t i = skip; i < path.instructions; ++i, ++event.mark[kBytecodes]) {
    if (known) event.offset = instructions[i]->offset;
    on_event_(event);
  }
}

[[gnu::noinline]] Scanner::Site& Scanner::SiteAt(uint64_t packed) {
  Site*& site = packed_sites_[packed];
  if (site == nullptr) {
    site = &sites_.emplace_back();
    site->packed = packed;
  }
  return *site;
}

[[gnu::noinline]] void Scanner::CatchUp(size_t depth) {
  std::vector<Key>& contexts = thread_->contexts;
  if (contexts.size() > depth) contexts.resize(depth);
  while (contexts.size() < depth) {
    contexts.push_back(ChildContext(contexts.empty() ? Catalog::kRootContext : contexts.back(),
                                    thread_->decoder.stack()[contexts.size()].method));
  }
}

const FlowDecoder::State& Scanner::StateOf(ThreadId thread) {
  return threads_.try_emplace(thread, tables_).first->second.decoder.state();
}

void Scanner::Restore(ThreadId thread, FlowDecoder::State state) {
  Thread& restored = threads_.try_emplace(thread, tables_).first->second;
  restored.least_depth = std::min(restored.least_depth, state.stack.size());
  restored.decoder.Restore(std::move(state));
  restored.contexts.clear();
}

void Scanner::Restore(const SiteTarget& last) {
  Site& site = SiteAt(last.site);
  const auto set = [&](Target& target, Subject& subject) {
    target.id = last.id;
    target.key = subject.Pair(last.site, last.id);
  };
  if (last.misses == kCallMisses) set(site.call, catalog_.calls());
  if (last.misses == kReceiverMisses) set(site.receiver, catalog_.receivers());
  if (last.misses == kObjectMisses) set(site.object, catalog_.objects());
}

void Scanner::ForgetStacks() {
  for (auto& [id, thread] : threads_) Restore(id, {});
}

void Scanner::SwitchTo(ThreadId id) {
  if (thread_ != nullptr && id == thread_id_) return;
  const Lane lane = catalog_.LaneOf(id);
  if (lane != lane_ && ran_) {
    SampleStack();
    Drain(lane_);
  }
  if (thread_ != nullptr && thread_->decoder.stack().empty() &&
      thread_->decoder.state().awaiting_operands == 0) {
    threads_.erase(thread_id_);
  }
  thread_id_ = id;
  thread_ = &threads_.try_emplace(id, tables_).first->second;
  lane_ = lane;
}

void Scanner::SampleStack() {
  if (!std::exchange(ran_, false)) return;
  Subject& instructions = catalog_.instructions();
  const std::vector<Frame>& stack = thread_->decoder.stack();
  const bool returned = left_ != MethodId::kNone && left_at_ == mark_[kSteps];
  if (!has_stacks_ || (stack.empty() && !returned)) return;
  std::vector<uint64_t>& since = thread_->since;
  since.resize(std::min(since.size(), returned ? least_depth_before_left_ : thread_->least_depth));
  since.resize(std::min(stack.size() + (returned ? 1 : 0), kMaxStack), mark_[kSteps]);
  thread_->least_depth = std::min(stack.size(), kMaxStack);
  segment_.lane = lane_;
  segment_.stack.clear();
  for (const Frame& frame : std::span(stack).first(thread_->least_depth)) {
    segment_.stack.push_back({frame.method, since[segment_.stack.size()]});
    counters_[kOnStack].Add(instructions.Pair(static_cast<uint64_t>(frame.method), 0), 1);
  }
  // A short method comes and goes within one word, and would never be seen.
  if (returned && stack.size() < kMaxStack) segment_.stack.push_back({left_, since.back()});
}

void Scanner::Drain(Lane lane) {
  const Counter& bytecodes = counters_[kContextBytecodes];
  for (const Key context : bytecodes.touched()) {
    counters_[kInstructionCount].Add(catalog_.MethodKeyOf(context), bytecodes[context]);
  }
  for (SeriesId series = 0; series < counters_.size(); ++series) {
    if (!counters_[series].empty()) counters_[series].Drain(lane, segment_.cells[series]);
  }
  ++drains_;
}

void Scanner::Settle() {
  for (std::optional<Lane> lane = lane_; lane; lane = memo_.AnyUnpaidLane()) {
    memo_.PayOut(*lane);
    Drain(*lane);
  }
}

Segment Scanner::TakeSegment() {
  SampleStack();
  Settle();
  if (std::exchange(drains_, 0) > kLooseDrains) segment_.Pack(counters_[kContextCalls]);
  segment_.end = mark_;
  for (auto& [series, cells] : segment_.cells) cells.shrink_to_fit();
  Segment next;
  next.begin = mark_;
  return std::exchange(segment_, std::move(next));
}

void Scanner::Watch(const Subject& subject, std::function<void(const Event&)> on_event) {
  watched_ = &subject;
  on_event_ = std::move(on_event);
}

}  // namespace startrail::viewer
