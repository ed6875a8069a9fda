#include "agent/output/thread_log.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "agent/output/intake.h"

namespace startrail {
namespace {

constexpr size_t kMaxEntryBytes = size_t{7} << 10;
// A thread that fills its buffer faster than this gets a larger one, and a slower one a smaller.
constexpr std::chrono::milliseconds kBusyFill(50);
constexpr std::chrono::seconds kIdleFill(2);

}  // namespace

ThreadLog::Window ThreadLog::Append(std::span<const uint32_t> words) {
  Frontier();
  const auto make_room = [&] {
    if (frontier_ + kMaxProbeWords > buffer_.size()) ChangeBuffers();
  };
  for (const uint32_t word : words) {
    make_room();
    std::atomic_ref(buffer_[frontier_++]).store(word, std::memory_order_relaxed);
  }
  make_room();
  return {&buffer_[frontier_], &buffer_[buffer_.size() - kMaxProbeWords + 1]};
}

template <typename Add>
void ThreadLog::AddEntry(Add add) {
  uint64_t place = 0;
  {
    const std::lock_guard lock(mutex_);
    const size_t memory = entries_.memory();
    add(Frontier() - handed_over_);
    intake_.meter().Change(memory, entries_.memory());
    if (entries_.bytes().size() >= kMaxEntryBytes) place = HandOver(frontier_);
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

uint64_t ThreadLog::Collect() {
  const std::lock_guard lock(mutex_);
  // The owner's stores may show in any order, so a word counts only if all before it do.
  size_t end = handed_over_;
  while (end < buffer_.size() &&
         std::atomic_ref(buffer_[end]).load(std::memory_order_acquire) != 0) {
    ++end;
  }
  return HandOver(end);
}

uint64_t ThreadLog::Close() {
  Collect();
  const std::lock_guard lock(mutex_);
  intake_.pool().EndShare(buffer_.size());
  return HandOver(handed_over_, std::move(buffer_));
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

void ThreadLog::ChangeBuffers() {
  const size_t old_words = buffer_.size();
  const Clock::duration fill_time = Clock::now() - buffer_time_;
  const size_t wanted_words = fill_time < kBusyFill   ? old_words * 2
                              : fill_time > kIdleFill ? old_words / 2
                                                      : old_words;
  uint64_t place = 0;
  {
    const std::lock_guard lock(mutex_);
    place = HandOver(frontier_, std::move(buffer_));
    frontier_ = handed_over_ = 0;
  }
  intake_.queue().WaitForRoom(place);
  Buffer fresh = intake_.pool().Take(old_words, wanted_words);
  buffer_time_ = Clock::now();
  const std::lock_guard lock(mutex_);
  buffer_ = std::move(fresh);
}

uint64_t ThreadLog::HandOver(size_t end, Buffer retired) {
  if (end == handed_over_ && entries_.empty() && retired.empty()) return 0;
  const std::span<const uint32_t> words(retired.empty() ? buffer_ : retired);
  const size_t start = std::exchange(handed_over_, end);
  return intake_.queue().Push({.thread = thread_,
                               .time = intake_.Now(),
                               .words = words.subspan(start, end - start),
                               .entries = std::exchange(entries_, {}),
                               .retired = std::move(retired)});
}

}  // namespace startrail
