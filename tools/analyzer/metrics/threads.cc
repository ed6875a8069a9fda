// How many threads a program has, and how its work is shared among them.
#include <algorithm>
#include <utility>
#include <vector>

#include "tools/analyzer/pipeline/metric.h"

namespace startrail {
namespace {

// Every space ranks the threads by all their bytecodes, so that a bin is one thread in all three.
MetricValue Shares(const SpaceProfile& space) {
  std::vector<std::pair<ThreadId, ThreadProfile>> threads(space.threads.begin(),
                                                          space.threads.end());
  std::ranges::stable_sort(threads, std::greater(), [](const auto& thread) {
    return thread.second.app_instructions + thread.second.lib_instructions;
  });
  const auto named = static_cast<size_t>(FindOption(*space.options, "limit").number());
  std::vector<uint64_t> weights(std::min(threads.size(), named + 1));
  for (size_t i = 0; i < threads.size(); ++i) {
    const ThreadProfile& thread = threads[i].second;
    weights[std::min(i, named)] += (space.space == Space::kLib ? 0 : thread.app_instructions) +
                                   (space.space == Space::kApp ? 0 : thread.lib_instructions);
  }
  std::vector<Bin> bins;
  for (size_t i = 0; i < weights.size(); ++i) {
    Bin& bin = bins.emplace_back(Bin{i + 1, std::nullopt, Divide(weights[i], space.instructions)});
    if (i == named) break;
    bin.to = bin.from;
    bin.name = space.program.Thread(threads[i].first).name;
  }
  return bins;
}

const RegisterMetric kThreadsMetrics(
    RegisterMetric::kRunningTotals,
    {
        {.name = "threads.started.value",
         .unit = Unit::kCount,
         .definition = "threads started; the same in every space",
         .needs = {{"ThreadStart"}},
         .compute = &SpaceProfile::threads_started,
         .uses = {"transformers.threads"}},
        {.name = "threads.maxAlive.value",
         .unit = Unit::kCount,
         .definition = "the most threads alive at once; the same in every space",
         .needs = {kNeedThreadStartTimes, kNeedThreadEndTimes},
         .compute = &SpaceProfile::most_threads_alive,
         .uses = {"transformers.threads"}},
        {.name = "threads.share.bin",
         .unit = Unit::kShare,
         .definition = "each thread's share of the bytecodes executed, the busiest first",
         .needs = {kNeedInstructions},
         .compute = Shares,
         .options = {{"limit", OperationOption::kCount, "20", "threads with a bin of their own"}}},
    });

}  // namespace
}  // namespace startrail
