#include "tools/analyzer/replay/crew.h"

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <string>
#include <thread>
#include <utility>

namespace startrail {
namespace {

// A smaller chunk is played in about the time that it takes to hand it over.
constexpr size_t kLargeChunkWords = 2048;
constexpr size_t kMaxQueuedJobs = 16;
// A thread with this many large chunks in a row has the trace to itself, and copying gains nothing.
constexpr size_t kLongStreak = 32;

// A chunk that outlives the reader's.
struct Job {
  Job(ThreadReplay& thread, const Chunk& chunk)
      : thread(thread),
        words(chunk.words.begin(), chunk.words.end()),
        entries(chunk.entries.begin(), chunk.entries.end()),
        segments(chunk.segments.begin(), chunk.segments.end()),
        dictionary(chunk.dictionary) {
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

  ThreadReplay& thread;
  std::vector<uint32_t> words;
  std::vector<Entry> entries;
  std::vector<FlowSegment> segments;
  uint64_t dictionary;
  std::vector<Value> values;
  std::deque<std::string> texts;
};

}  // namespace

class Crew::Worker {
 public:
  Worker(const TraceView& trace, const Dispatch& dispatch)
      : player_(trace, dispatch, nullptr), thread_(&Worker::Run, this) {}

  ~Worker() {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    has_job_.notify_one();
    thread_.join();
  }

  // Gives the job's number, from 1.
  uint64_t Add(ThreadReplay& thread, const Chunk& chunk) {
    if (added_ >= kMaxQueuedJobs && !HasDone(added_ - kMaxQueuedJobs + 1)) {
      WaitFor(added_ - kMaxQueuedJobs / 2);
    }
    auto job = std::make_unique<Job>(thread, chunk);
    const std::lock_guard lock(mutex_);
    jobs_.push_back(std::move(job));
    has_job_.notify_one();
    return ++added_;
  }

  bool HasDone(uint64_t job) {
    const std::lock_guard lock(mutex_);
    return done_ >= job;
  }
  bool Idle() { return HasDone(added_); }

  void WaitFor(uint64_t job) {
    std::unique_lock lock(mutex_);
    has_done_.wait(lock, [&] { return done_ >= job || failure_; });
    if (failure_) std::rethrow_exception(failure_);
  }
  void Wait() { WaitFor(added_); }

  Player& player() { return player_; }

 private:
  void Run() {
    try {
      while (PlayNext()) {
      }
    } catch (...) {
      const std::lock_guard lock(mutex_);
      failure_ = std::current_exception();
      has_done_.notify_one();
    }
  }

  bool PlayNext() {
    std::unique_lock lock(mutex_);
    has_job_.wait(lock, [&] { return !jobs_.empty() || stopping_; });
    if (stopping_) return false;
    const std::unique_ptr<Job> job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    player_.Play(job->thread, {job->thread.history.id, 0, job->words, job->entries, job->segments,
                               job->dictionary});
    lock.lock();
    if (jobs_.empty() || &jobs_.front()->thread != &job->thread) {
      lock.unlock();
      player_.Release();
      lock.lock();
    }
    ++done_;
    has_done_.notify_one();
    return true;
  }

  Player player_;
  uint64_t added_ = 0;

  std::mutex mutex_;
  std::condition_variable has_job_;
  std::condition_variable has_done_;
  std::deque<std::unique_ptr<Job>> jobs_;
  uint64_t done_ = 0;
  bool stopping_ = false;
  std::exception_ptr failure_;

  std::thread thread_;
};

Crew::Crew(const TraceView& trace, const Dispatch& dispatch, size_t max_workers)
    : trace_(trace), dispatch_(dispatch), max_workers_(max_workers) {}

Crew::~Crew() = default;

bool Crew::Accept(ThreadReplay& thread, const Chunk& chunk, const Player& own) {
  const bool large = chunk.words.size() >= kLargeChunkWords;
  const bool first = large && busy_thread_ == ThreadId::kNone;
  if (large) streak_ = std::exchange(busy_thread_, chunk.thread) == chunk.thread ? streak_ + 1 : 0;
  if (max_workers_ == 0 || (!dispatch_.profile && thread.flow_shards.empty())) return false;

  if (thread.last_job != 0 && !workers_[thread.worker]->HasDone(thread.last_job)) {
    if (large && streak_ >= kLongStreak) return false;
  } else {
    if (!large || first || streak_ >= kLongStreak || own.Follows(thread)) return false;
    if (streak_ != 0 && thread.last_job == 0) return false;
    size_t idle = 0;
    while (idle < workers_.size() && !workers_[idle]->Idle()) ++idle;
    if (idle == max_workers_) return false;
    if (idle == workers_.size()) workers_.push_back(std::make_unique<Worker>(trace_, dispatch_));
    thread.worker = idle;
  }
  thread.last_job = workers_[thread.worker]->Add(thread, chunk);
  return true;
}

void Crew::Recall(ThreadReplay& thread) {
  if (thread.last_job != 0) workers_[thread.worker]->WaitFor(std::exchange(thread.last_job, 0));
}

void Crew::Wait() {
  for (const std::unique_ptr<Worker>& worker : workers_) worker->Wait();
}

void Crew::Take(Profile& profile, Flaws& flaws) {
  for (const std::unique_ptr<Worker>& worker : workers_) worker->player().Take(profile, flaws);
}

}  // namespace startrail
