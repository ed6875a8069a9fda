#include "agent/buffers/thread_log.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <string>
#include <utility>

#include "agent/buffers/intake.h"
#include "base/resource_limits.h"
#include "proto/flow/flow.h"
#include "proto/flow/words.h"

namespace startrail {
namespace {

constexpr size_t kMaxEntryBytes = size_t{7} << 10;
// One stage alone gives more than that.
constexpr size_t kMaxEntryBytesWithStage = size_t{48} << 10;
// A thread that fills its buffer faster than this gets a larger one, and a slower one a smaller.
constexpr std::chrono::milliseconds kBusyFill(10);
constexpr std::chrono::seconds kIdleFill(2);

}  // namespace

ThreadLog::ThreadLog(Intake& intake, ThreadId thread)
    : intake_(intake), owner_(static_cast<pid_t>(syscall(SYS_gettid))), thread_(thread) {
  intake_.meter().Change(0, sizeof *this);
}

ThreadLog::Window ThreadLog::Append(std::span<const uint32_t> words) {
  if (buffer_.empty() && intake_.rings().required()) TakeRing();
  if (counters_ == nullptr && intake_.counters().required()) TakeCounters();
  Frontier();
  const auto make_room = [&] {
    if (ring_ == nullptr && frontier_ + kMaxProbeWords > buffer_.size()) EmptyBuffer();
  };
  for (const uint32_t word : words) {
    make_room();
    if (frontier_ == buffer_.size()) {
      EndLap(word);
    } else {
      std::atomic_ref(buffer_[frontier_++]).store(word, std::memory_order_release);
    }
  }
  make_room();
  if (ring_ == nullptr && intake_.rings().required()) return {};
  const auto address = [](const uint64_t* table) { return reinterpret_cast<intptr_t>(table); };
  return {buffer_.data() + frontier_, buffer_.data() + buffer_.size() - kMaxProbeWords + 1,
          counters_ == nullptr ? 0 : address(counters_) - address(intake_.counters().origin())};
}

bool ThreadLog::IsGuardSlot(uintptr_t address) const {
  return ring_ != nullptr && address == reinterpret_cast<uintptr_t>(ring_ + Rings::kWords - 1);
}

void ThreadLog::TakeRing() {
  const std::lock_guard lock(mutex_);
  ring_ = intake_.rings().Take();
  if (ring_ != nullptr) buffer_ = {ring_, Rings::kWords - 1};
}

void ThreadLog::TakeCounters() {
  const std::lock_guard lock(mutex_);
  counters_ = intake_.counters().Take();
  counted_thread_ = thread_;
}

void ThreadLog::TakeStagedRecords(size_t end) {
  if (staged_ == nullptr || buffer_.empty()) return;
  const size_t memory = entries_.memory();
  staged_->MoveTo(intake_, entries_, buffer_.subspan(handed_over_, end - handed_over_));
  intake_.meter().Change(memory, entries_.memory());
}

void ThreadLog::TakeGraphWords(size_t position) {
  if (graph_ == nullptr) return;
  const std::span<const GraphWord> block = graph_->Take();
  if (!block.empty()) AddGraphBlock(position, graph_->blocks(), block);
}

// An empty block lets a reader forget the log.
void ThreadLog::EndGraphLog(size_t position) { AddGraphBlock(position, graph_->blocks() + 1, {}); }

void ThreadLog::AddGraphBlock(size_t position, uint64_t number, std::span<const GraphWord> words) {
  const GraphCounters& counters = intake_.graph_counters();
  if (counters.ended) return;
  if (graph_->is_raw()) {
    RawGraphBlock block{graph_->log(), number, counters.clock, {words.begin(), words.end()}};
    graph_place_ =
        intake_.queue().Push({.kind = Job::Kind::kGraph,
                              .thread = thread_,
                              .time = intake_.Now(),
                              .graph = std::make_unique<RawGraphBlock>(std::move(block))});
    return;
  }
  const std::string packed = words.empty() ? "" : graph_->Pack(words);
  intake_.encoder().Add(entries_, position, RecordId::kObjectGraph,
                        {graph_->log(), number, counters.clock.load(), packed});
}

template <typename Add>
void ThreadLog::AddEntry(Add add) {
  uint64_t place = 0;
  {
    const std::lock_guard lock(mutex_);
    TakeStagedRecords(Frontier());
    const size_t memory = entries_.memory();
    add(frontier_ - handed_over_);
    intake_.meter().Change(memory, entries_.memory());
    const bool has_stage = staged_ != nullptr || graph_ != nullptr;
    const size_t most = has_stage ? kMaxEntryBytesWithStage : kMaxEntryBytes;
    if (entries_.bytes().size() < most || (holds_ && entries_.last_word() != 0)) return;
    place = HandOver(frontier_);
    // The thread is busy, so the list is about to grow that far again.
    entries_.Reserve(most + (has_stage ? sizeof *staged_ / 2 : most / 8));
    intake_.meter().Change(0, entries_.memory());
  }
  intake_.queue().WaitForRoom(place);
}

void ThreadLog::Inject(uint32_t word) {
  AddEntry([&](size_t position) { entries_.AddWord(position, word); });
}

void ThreadLog::Emit(RecordId id, std::initializer_list<Value> values) {
  if (!intake_.Admit(id, values)) return;
  const RecordKind kind = intake_.encoder().Find(id)->kind;
  if (kind == RecordKind::kEntity || kind == RecordKind::kTable) {
    return intake_.EmitGlobal(id, values);
  }
  AddEntry([&](size_t position) { intake_.encoder().Add(entries_, position, id, values); });
}

const void* ThreadLog::EmptyStage() {
  AddEntry([&](size_t /*position*/) {
    if (staged_ != nullptr) return staged_->Clear();
    staged_ = std::make_unique<StagedRecords>();
    intake_.meter().Change(0, sizeof *staged_);
  });
  return staged_->address();
}

const void* ThreadLog::EmptyGraphStage() {
  AddEntry([&](size_t position) {
    if (graph_ != nullptr) {
      TakeGraphWords(position);
      if (graph_->IsLogOver()) {
        EndGraphLog(position);
        const bool writer_packs = ResourceLimits::Own().cores > 1 && intake_.queue().IsShort();
        graph_->StartLog(++intake_.graph_counters().logs, writer_packs);
      }
      return graph_->Clear();
    }
    intake_.queue().MakeRoomForGraph();
    GraphCounters& counters = intake_.graph_counters();
    graph_ = std::make_unique<GraphStage>(++counters.logs, counters.locks_on_stacks);
    intake_.meter().Change(0, sizeof *graph_);
  });
  intake_.queue().WaitForRoom(graph_place_);
  return graph_->address();
}

uint32_t ThreadLog::LastToken() {
  for (size_t i = Frontier(); i-- > 0;) {
    if (!IsOperand(buffer_[i])) return buffer_[i];
  }
  return last_token_;
}

uint32_t ThreadLog::FinalWord(size_t end) const {
  if (HasEntryAt(end)) return entries_.last_word();
  return end > handed_over_ ? buffer_[end - 1] : 0;
}

std::optional<ThreadLog::QueuedWord> ThreadLog::Hold(ThreadId thread) {
  const std::lock_guard lock(mutex_);
  if (thread != thread_) return std::nullopt;
  holds_ = true;
  if (VisibleEnd() != handed_over_ || !entries_.empty() || last_queued_ == 0) return std::nullopt;
  return QueuedWord{last_queued_, owner_};
}

uint32_t ThreadLog::HeldWord() {
  const std::lock_guard lock(mutex_);
  return holds_ ? FinalWord(Frontier()) : 0;
}

bool ThreadLog::ReplaceHeldWord(uint32_t word) {
  const std::lock_guard lock(mutex_);
  if (FinalWord(Frontier()) == 0) return false;
  if (HasEntryAt(frontier_)) {
    const size_t memory = entries_.memory();
    entries_.RemoveLastWord();
    entries_.AddWord(frontier_ - handed_over_, word);
    intake_.meter().Change(memory, entries_.memory());
  } else {
    buffer_[frontier_ - 1] = word;
  }
  return true;
}

void ThreadLog::Restart(std::vector<Frame> stack) {
  const std::lock_guard lock(mutex_);
  HandOver(Frontier());
  intake_.queue().Push(
      {.kind = Job::Kind::kStack, .thread = thread_, .stacks = {{thread_, {std::move(stack)}}}});
}

void ThreadLog::SwitchTo(ThreadId thread) {
  if (thread == thread_) return;
  uint64_t place = 0;
  {
    // Queued now, so ahead of whatever the old thread does next, in whichever log.
    const std::lock_guard lock(mutex_);
    place = HandOver(Frontier());
    thread_ = thread;
  }
  intake_.queue().WaitForRoom(place);
}

size_t ThreadLog::VisibleEnd() const {
  // The owner's stores may show in any order, so a word counts only if all before it do.
  size_t end = handed_over_;
  while (end < buffer_.size() &&
         std::atomic_ref(buffer_[end]).load(std::memory_order_acquire) != 0) {
    ++end;
  }
  return end;
}

uint64_t ThreadLog::Collect() {
  const std::lock_guard lock(mutex_);
  const size_t end = VisibleEnd();
  const uint32_t held = holds_ ? FinalWord(end) : 0;
  if (held == 0) return HandOver(end);
  if (!HasEntryAt(end)) return HandOver(end - 1);
  entries_.RemoveLastWord();
  const uint64_t place = HandOver(end);
  entries_.AddWord(0, held);
  intake_.meter().Change(0, entries_.memory());
  return place;
}

uint64_t ThreadLog::CollectCounters() {
  const std::lock_guard lock(mutex_);
  return counters_ == nullptr ? 0 : intake_.QueueCounters(counted_thread_, counters_);
}

uint64_t ThreadLog::Close() {
  StopHolding();
  // The counters go first, as the log ends with the thread's end.
  uint64_t place = CollectCounters();
  place = std::max(place, Collect());
  const std::lock_guard lock(mutex_);
  if (graph_ != nullptr) {
    EndGraphLog(0);
    intake_.meter().Change(sizeof *graph_, entries_.memory());
    graph_ = nullptr;
    place = std::max(place, Queue({}));
  }
  if (counters_ != nullptr) intake_.counters().GiveBack(std::exchange(counters_, nullptr));
  intake_.budget().Release(std::exchange(budget_words_, 0));
  if (ring_ != nullptr) intake_.rings().GiveBack(std::exchange(ring_, nullptr));
  if (staged_ != nullptr) intake_.meter().Change(sizeof *staged_, 0);
  staged_ = nullptr;
  intake_.meter().Change(sizeof *this, 0);
  buffer_ = {};
  handed_over_ = 0;
  return place;
}

size_t ThreadLog::Frontier() {
  // Gallops, as the frontier is seldom far from where it was.
  const std::span<const uint32_t> words(buffer_);
  size_t step = 1;
  while (frontier_ + step <= words.size() && words[frontier_ + step - 1] != 0) {
    frontier_ += step;
    step *= 2;
  }
  const auto rest = words.subspan(frontier_, std::min(step - 1, words.size() - frontier_));
  frontier_ += std::ranges::partition_point(rest, [](uint32_t w) { return w != 0; }) - rest.begin();
  return frontier_;
}

size_t ThreadLog::NextBufferWords() {
  if (ring_ != nullptr) {
    // Until its first lap ends, most of a ring is only address space.
    if (budget_words_ == 0) intake_.budget().Charge(Rings::kWords);
    return Rings::kWords;
  }
  const Clock::time_point now = Clock::now();
  const Clock::duration fill_time = now - std::exchange(buffer_time_, now);
  const size_t wanted_words = fill_time < kBusyFill   ? budget_words_ * 2
                              : fill_time > kIdleFill ? budget_words_ / 2
                                                      : budget_words_;
  return intake_.budget().Grant(budget_words_, wanted_words);
}

void ThreadLog::EmptyBuffer(std::span<const uint32_t> next) {
  last_token_ = LastToken();
  budget_words_ = NextBufferWords();
  uint64_t place = 0;
  {
    const std::lock_guard lock(mutex_);
    const uint32_t held =
        holds_ && next.empty() && !HasEntryAt(frontier_) ? FinalWord(frontier_) : 0;
    if (held != 0) next = {&held, 1};
    PackedWords words = Pack(frontier_ - (held != 0 ? 1 : 0));
    // The start of a segment stays, as one that is cut short would seldom repeat.
    std::vector<uint32_t> kept;
    if (words.rest.size() < kMaxSegmentWords &&
        words.size - words.rest.size() >= entries_.last_position()) {
      kept.swap(words.rest);
      words.size -= kept.size();
    }
    place = Queue(std::move(words));
    kept.insert(kept.end(), next.begin(), next.end());
    if (ring_ != nullptr) {
      buffer_ = {ring_ - kept.size(), ring_ + Rings::kWords - 1};
    } else if (budget_words_ != own_.size()) {
      buffer_ = own_ = std::vector<uint32_t>(budget_words_);
    }
    std::fill(std::ranges::copy(kept, buffer_.begin()).out, buffer_.end(), 0);
    frontier_ = kept.size();
    handed_over_ = 0;
  }
  intake_.queue().WaitForRoom(place);
}

PackedWords ThreadLog::Pack(size_t end) {
  if (end > handed_over_ || !entries_.empty()) last_queued_ = FinalWord(end);
  TakeStagedRecords(end);
  const size_t memory = entries_.memory();
  TakeGraphWords(end - handed_over_);
  intake_.meter().Change(memory, entries_.memory());
  return intake_.packer().Pack(buffer_.subspan(handed_over_, end - handed_over_));
}

uint64_t ThreadLog::Queue(PackedWords words) {
  if (words.size == 0 && entries_.empty()) return 0;
  handed_over_ += words.size;
  return intake_.queue().Push({.thread = thread_,
                               .time = intake_.Now(),
                               .words = std::move(words),
                               .entries = std::exchange(entries_, {})});
}

}  // namespace startrail
