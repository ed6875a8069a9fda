#include "tools/analyzer/replay/replay_workers.h"

#include <memory>
#include <string>
#include <utility>

namespace startrail {
namespace {

// A smaller chunk is replayed in about the time that it takes to hand it over.
constexpr size_t kLargeChunkWords = 2048;
constexpr size_t kMaxQueuedJobs = 16;
// A thread with this many large chunks in a row has the trace to itself, and copying gains nothing.
constexpr size_t kLongStreak = 32;

// A chunk that outlives the reader's.
struct ChunkCopy {
  explicit ChunkCopy(const Chunk& chunk)
      : words(chunk.words.begin(), chunk.words.end()),
        entries(chunk.entries.begin(), chunk.entries.end()) {
    size_t count = 0;
    for (const Entry& entry : entries) count += entry.record.values.size();
    values.reserve(count);
    for (Entry& entry : entries) {
      const size_t first = values.size();
      for (Value value : entry.record.values) {
        if (!value.bytes.empty()) value.bytes = texts.emplace_back(value.bytes);
        values.push_back(value);
      }
      entry.record.values = std::span(values).subspan(first);
    }
  }

  std::vector<uint32_t> words;
  std::vector<Entry> entries;
  std::vector<Value> values;
  std::deque<std::string> texts;
};

}  // namespace

bool ReplayWorkers::Accept(ThreadReplay& thread, const Chunk& chunk) {
  const bool large = chunk.words.size() >= kLargeChunkWords;
  const bool first = large && busy_thread_ == ThreadId::kNone;
  if (large) streak_ = std::exchange(busy_thread_, chunk.thread) == chunk.thread ? streak_ + 1 : 0;
  if (max_workers_ == 0 || thread.listeners.empty()) return false;

  if (thread.last_job != 0 && !workers_[thread.worker].thread.HasDone(thread.last_job)) {
    if (large && streak_ >= kLongStreak) return false;
  } else {
    if (!large || first || streak_ >= kLongStreak) return false;
    if (streak_ != 0 && thread.last_job == 0) return false;
    size_t idle = 0;
    while (idle < workers_.size() && workers_[idle].thread.Backlog() != 0) ++idle;
    if (idle == max_workers_) return false;
    if (idle == workers_.size()) workers_.emplace_back(trace_, dispatch_);
    thread.worker = idle;
  }
  Worker& worker = workers_[thread.worker];
  if (worker.thread.Backlog() >= kMaxQueuedJobs) worker.thread.Wait(kMaxQueuedJobs / 2);
  thread.last_job =
      worker.thread.Add([&worker, &thread, copy = std::make_shared<ChunkCopy>(chunk)] {
        worker.replayer.Replay(thread, {thread.id, 0, copy->words, copy->entries});
      });
  return true;
}

void ReplayWorkers::Recall(ThreadReplay& thread) {
  if (thread.last_job == 0) return;
  workers_[thread.worker].thread.WaitFor(std::exchange(thread.last_job, 0));
}

void ReplayWorkers::Wait() {
  for (Worker& worker : workers_) worker.thread.Wait();
}

}  // namespace startrail
