#include "agent/output/job_queue.h"

#include <algorithm>
#include <utility>

namespace startrail {
namespace {

// Small enough to stay in the processor's shared cache.
constexpr uint64_t kMaxQueuedBytes = uint64_t{4} << 20;
// Waking a thread costs as much as writing a buffer, so both sides sleep through several.
constexpr uint64_t kWakeBytes = uint64_t{1} << 20;
constexpr size_t kGlobalChunkBytes = size_t{64} << 10;

uint64_t Cost(const Job& job) {
  return sizeof job + job.entries.memory() + job.retired.size() * sizeof(uint32_t);
}

}  // namespace

uint64_t JobQueue::Push(Job job) {
  meter_.Change(0, sizeof job);
  std::unique_lock lock(mutex_);
  if (closed()) {
    lock.unlock();
    Release(std::move(job));
    return 0;
  }
  const Job& queued = jobs_.emplace_back(std::move(job));
  return Advance(Cost(queued), queued.kind == Job::Kind::kFinish);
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
  if (place <= completed_.load(std::memory_order_relaxed) + kMaxQueuedBytes) return;
  const uint64_t target = place - kMaxQueuedBytes + kWakeBytes;
  std::unique_lock lock(mutex_);
  std::condition_variable has_room;
  const auto waiter = waiters_.emplace(target, &has_room);
  has_room.wait(lock, [&] { return completed_ >= target || closed(); });
  waiters_.erase(waiter);
}

std::optional<Job> JobQueue::Pop(std::chrono::nanoseconds patience) {
  std::unique_lock lock(mutex_);
  if (!has_work_.wait_for(lock, patience, [&] { return !jobs_.empty(); })) return std::nullopt;
  Job job = std::move(jobs_.front());
  jobs_.pop_front();
  return job;
}

void JobQueue::Complete(Job job) {
  const uint64_t cost = Cost(job);
  Release(std::move(job));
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
  if (urgent || pushed_ - completed_ >= kWakeBytes) has_work_.notify_one();
  return pushed_;
}

void JobQueue::Release(Job job) {
  meter_.Change(sizeof job + job.entries.memory(), 0);
  pool_.Recycle(std::move(job.retired));
}

}  // namespace startrail
