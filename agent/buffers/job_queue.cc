#include "agent/buffers/job_queue.h"

#include <algorithm>
#include <utility>

namespace startrail {
namespace {

// Waking a thread costs as much as writing a buffer, so both sides sleep through that part of the
// queue.
constexpr uint64_t kWakeShare = 8;
constexpr size_t kGlobalChunkBytes = size_t{64} << 10;

size_t Memory(const Job& job) {
  return sizeof job + job.entries.memory() + job.words.memory() +
         job.counters.capacity() * sizeof(CounterGain) +
         (job.graph != nullptr ? job.graph->words.size() * sizeof(GraphWord) : 0);
}

// A job keeps its table of segments alive, so new segments must count for the tables to stay few.
uint64_t Cost(const Job& job) {
  return Memory(job) + job.words.new_segments * kMaxSegmentWords * sizeof(uint32_t);
}

}  // namespace

uint64_t JobQueue::Push(Job job) {
  const std::lock_guard lock(mutex_);
  // The log has metered the entries as they grew.
  if (closed()) {
    meter_.Change(job.entries.memory(), 0);
    return 0;
  }
  meter_.Change(job.entries.memory(), Memory(job));
  const Job& queued = jobs_.emplace_back(std::move(job));
  return Advance(Cost(queued), queued.kind == Job::Kind::kFinish || queued.flushed != nullptr);
}

uint64_t JobQueue::PushGlobal(uint64_t time, absl::FunctionRef<void(EntryList&)> add) {
  const std::lock_guard lock(mutex_);
  if (closed()) return 0;
  uint64_t old_cost = 0;
  if (jobs_.empty() || jobs_.back().kind != Job::Kind::kGlobal ||
      jobs_.back().entries.bytes().size() >= kGlobalChunkBytes) {
    jobs_.push_back({.kind = Job::Kind::kGlobal});
  } else {
    old_cost = Cost(jobs_.back());
  }
  Job& job = jobs_.back();
  job.time = std::max(job.time, time);
  add(job.entries);
  meter_.Change(old_cost, Cost(job));
  return Advance(Cost(job) - old_cost, /*urgent=*/false);
}

void JobQueue::WaitForRoom(uint64_t place) {
  const uint64_t capacity = capacity_;
  if (place <= completed_.load(std::memory_order_relaxed) + capacity) return;
  const uint64_t target = place - capacity + capacity / kWakeShare;
  std::unique_lock lock(mutex_);
  std::condition_variable has_room;
  const auto waiter = waiters_.emplace(target, &has_room);
  has_room.wait(lock, [&] { return completed_ >= target || closed(); });
  waiters_.erase(waiter);
}

bool JobQueue::IsShort() {
  const std::lock_guard lock(mutex_);
  return pushed_ - completed_ < 2 * capacity_ / kWakeShare;
}

std::optional<Job> JobQueue::Pop(std::chrono::nanoseconds patience) {
  std::unique_lock lock(mutex_);
  if (!has_work_.wait_for(lock, patience, [&] { return !jobs_.empty(); })) return std::nullopt;
  Job job = std::move(jobs_.front());
  jobs_.pop_front();
  return job;
}

void JobQueue::Complete(const Job& job) {
  const uint64_t cost = Cost(job);
  meter_.Change(Memory(job), 0);
  const std::lock_guard lock(mutex_);
  const uint64_t before = completed_.fetch_add(cost, std::memory_order_relaxed);
  for (auto waiter = waiters_.upper_bound(before);
       waiter != waiters_.end() && waiter->first <= before + cost; ++waiter) {
    waiter->second->notify_one();
  }
}

void JobQueue::Close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  jobs_.clear();
  for (const auto& [target, has_room] : waiters_) has_room->notify_one();
}

uint64_t JobQueue::Advance(uint64_t cost, bool urgent) {
  pushed_ += cost;
  if (urgent || pushed_ - completed_ >= capacity_ / kWakeShare) has_work_.notify_one();
  return pushed_;
}

}  // namespace startrail
