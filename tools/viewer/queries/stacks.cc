// The running thread's stack over time.
#include <algorithm>

#include "tools/viewer/queries/query.h"

namespace startrail::viewer {
namespace {

constexpr size_t kStackColumns = 600;

}  // namespace

absl::StatusOr<Answer> AskStacks(const Query& query) {
  Catalog& catalog = query.index.catalog();
  EventTable& instructions = catalog.instructions();
  const auto key_of = [&](const SampledFrame& frame) {
    return instructions.Pair(static_cast<uint64_t>(frame.method), 0);
  };
  // The masks must know the frame that has just returned, which may have no key yet.
  for (const TimeBucket* bucket : query.scope.slices().buckets) {
    if (!bucket->stack.empty()) key_of(bucket->stack.back());
  }
  const Mask mask = query.scope.EntityMaskOf(instructions);
  const std::vector<uint8_t>& application = instructions.ApplicationKeys();
  const bool removes = query.scope.entities() != nullptr && query.scope.entities()->exclude;
  const auto shown_frames = [&](const TimeBucket& bucket) {
    const auto passes = [&](const SampledFrame& frame) {
      return mask.Has(key_of(frame), bucket.thread_index);
    };
    std::vector<SampledFrame> frames;
    if (!std::ranges::any_of(bucket.stack, passes)) return frames;
    for (const SampledFrame& frame : bucket.stack) {
      if (query.scope.application_only() && application[key_of(frame)] == 0) continue;
      if (!removes || passes(frame)) frames.push_back(frame);
    }
    return frames;
  };

  const std::vector<Column> columns = query.Columns(kStackColumns);
  const Groups& methods = instructions.GroupsOf(instructions.dimensions.front());
  RowNumbers rows(methods);
  RowNumbers threads(catalog.Threads());
  std::vector<std::vector<uint32_t>> stacks(columns.size());
  std::vector<int64_t> thread_indexes(columns.size(), -1);
  std::vector<size_t> continued(columns.size());
  const TimeBucket* before = nullptr;
  for (size_t index = 0; index < columns.size(); ++index) {
    const TimeBucket* sample = nullptr;
    std::vector<SampledFrame> frames;
    for (const TimeBucket* bucket : columns[index].buckets) {
      std::vector<SampledFrame> shown = shown_frames(*bucket);
      if (shown.empty()) continue;
      // A column shows its last sample. But where the buckets are single steps it shows the
      // deepest, as the steps after a call may only return from it.
      if (sample == nullptr || sample->steps() > 1 || shown.size() > frames.size()) {
        sample = bucket;
        frames = std::move(shown);
      }
    }
    for (const SampledFrame& frame : frames) {
      stacks[index].push_back(rows.Of(methods.of_key[key_of(frame)]));
      if (before != nullptr && before->thread_index == sample->thread_index &&
          frame.since <= before->end[kSteps]) {
        ++continued[index];
      }
    }
    if (sample != nullptr)
      thread_indexes[index] = threads.Of(catalog.Threads().Of(0, sample->thread_index));
    before = sample;
  }
  Answer answer{{}, rows.names(), mask.fit};
  answer.data.Add("edges", EdgesOf(columns))
      .Add("stacks", stacks)
      .Add("continued", continued)
      .Add("lanes", thread_indexes)
      .Add("threads", threads.names());
  return answer;
}

}  // namespace startrail::viewer
