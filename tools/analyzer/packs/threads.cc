// Counts the threads that start, and the most that are alive at once.
#include <algorithm>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "tools/analyzer/pipeline.h"

namespace startrail {
namespace {

class ThreadCensus : public Transformer {
 public:
  Needs needs() const override {
    return {.observed = {"ThreadStart", "ThreadEnd"},
            .optional_events = {kNeedThreadStartTimes, kNeedThreadEndTimes}};
  }

  bool TakesRetired() const override { return true; }

  void Observe(ThreadId thread, const Record& record) override {
    const bool starts = record.type->name == "ThreadStart";
    // One thread may announce another. Without the field, no end can be told to lack its start.
    const ThreadId named{record.Get("thread_env_id").number};
    if (starts) {
      knows_ids_ = named != ThreadId::kNone;
      if (knows_ids_) started_.insert(named);
    } else if (started_.erase(thread) == 0 && knows_ids_) {
      ++alive_;  // since before the recording began
    }
    steps_.emplace_back(record.Get("time").number, starts);
  }

  void Contribute(Profile& profile, bool /*last*/) override {
    // Threads take turns in a trace a buffer at a time, so only the clock gives the order.
    std::ranges::stable_sort(steps_, {}, &std::pair<uint64_t, bool>::first);
    profile.threads_started = 0;
    profile.most_threads_alive = alive_;
    for (const auto& [time, starts] : std::exchange(steps_, {})) {
      profile.threads_started += starts ? 1 : 0;
      alive_ = starts ? alive_ + 1 : alive_ - std::min<uint64_t>(alive_, 1);
      profile.most_threads_alive = std::max(profile.most_threads_alive, alive_);
    }
  }

 private:
  std::vector<std::pair<uint64_t, bool>> steps_;  // when a thread started, or ended
  std::set<ThreadId> started_;
  bool knows_ids_ = true;
  uint64_t alive_ = 0;
};

const RegisterOperation kThreadsOperation({
    .name = "transformers.threads",
    .summary = "puts the starts and ends of threads in the order of time",
    .create = [](Assembly&,
                 const std::vector<OperationOption>&) { return std::make_unique<ThreadCensus>(); },
});

}  // namespace
}  // namespace startrail
