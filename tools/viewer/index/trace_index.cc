#include "tools/viewer/index/trace_index.h"

#include <algorithm>
#include <utility>

#include "tools/analyzer/model/class_archive.h"
#include "tools/analyzer/replay.h"

namespace startrail::viewer {
namespace {

// A range that has fewer buckets than the first is cut anew into the second.
constexpr ptrdiff_t kEnoughBuckets = 300;
constexpr uint64_t kRereadBuckets = 600;
// A question that asks for detail may read this many times more.
constexpr uint64_t kDetailFactor = 12;
constexpr size_t kKeptSlices = 3;
constexpr size_t kKeptPlaces = 64;

}  // namespace

TraceIndex::TraceIndex(std::unique_ptr<TraceReader> reader, const IndexLimits& limits, RunPart part,
                       SpaceRule spaces)
    : reader_(std::move(reader)),
      limits_(limits),
      part_(std::move(part)),
      spaces_(std::move(spaces)),
      program_(std::make_shared<ClassArchive>(/*recalls=*/true)),
      catalog_(header().schema, program_, spaces_) {}

Scanner TraceIndex::ScannerAt(const TracePosition& start, uint64_t first_cut,
                              Scanner::OnCut on_cut) {
  return {header().schema,
          program_,
          catalog_,
          *threads_,
          part_,
          start,
          first_cut,
          std::move(on_cut),
          limits_.segment_memory};
}

absl::Status TraceIndex::ReplayAgain(Operation& operation) const {
  const absl::StatusOr<std::unique_ptr<TraceReader>> reader = ReadAgain();
  return reader.ok() ? Replay(**reader, operation, {.part = part_}).status() : reader.status();
}

absl::StatusOr<TracePosition> TraceIndex::Locate(Axis axis, uint64_t value) {
  if (value == 0) return TracePosition{};
  if (value >= end_[axis]) return end_;
  if (!can_reread_) {
    return std::ranges::partition_point(
               buckets_, [&](const TimeBucket& bucket) { return bucket.end[axis] <= value; })
        ->begin;
  }
  if (const auto found = located_.find({axis, value}); found != located_.end()) {
    return found->second;
  }
  TracePosition place = restarts_->StartFor(axis, value);
  Scanner scanner = ScannerAt(place, place[kSteps], [&](Scanner& at) -> std::optional<uint64_t> {
    if (at.position()[axis] > value) return std::nullopt;
    place = at.position();
    return place[kSteps] + 1;
  });
  if (absl::Status status = restarts_->Replay(scanner); !status.ok()) return status;
  if (located_.size() == kKeptPlaces) located_.clear();
  return located_[{axis, value}] = place;
}

TracePosition TraceIndex::BucketEndAfter(const TracePosition& place) const {
  const auto bucket = std::ranges::partition_point(buckets_, [&](const TimeBucket& candidate) {
    return candidate.end[kSteps] <= place[kSteps];
  });
  return bucket == buckets_.end() ? end_ : bucket->end;
}

uint64_t TraceIndex::StepsToReread(bool detail) const {
  if (!can_reread_ || effort_ == 0) return 0;
  const unsigned __int128 steps = end_[kSteps];
  const uint64_t effort = std::min(limits_.reread_steps, effort_) * (detail ? kDetailFactor : 1);
  return steps * effort / effort_;
}

void TraceIndex::KeepSlices(const Range& range, bool detail, std::shared_ptr<const Slices> slices) {
  sliced_.emplace_front(std::tuple(range.begin[kSteps], range.end[kSteps], detail),
                        std::move(slices));
  size_t kept = 0;
  for (size_t memory = 0;
       kept < std::min(sliced_.size(), kKeptSlices) && memory < limits_.memory / 4; ++kept) {
    for (const TimeBucket& bucket : sliced_[kept].second->reread) memory += bucket.memory();
  }
  sliced_.resize(kept);
}

absl::Status TraceIndex::Reread(uint64_t from, uint64_t to, uint64_t pieces,
                                std::vector<TimeBucket>& out) {
  if (from >= to) return absl::OkStatus();
  const uint64_t length = (to - from + pieces - 1) / pieces;
  Scanner scanner = ScannerAt(
      restarts_->StartFor(kSteps, from), from, [&](Scanner& at) -> std::optional<uint64_t> {
        TimeBucket bucket = at.TakeBucket();
        const uint64_t step = bucket.end[kSteps];
        if (step > from) out.push_back(std::move(bucket));
        return step == to ? std::nullopt : std::optional(std::min(to, step + length));
      });
  return restarts_->Replay(scanner);
}

absl::StatusOr<std::shared_ptr<const Slices>> TraceIndex::Slice(const Range& range, bool detail) {
  const uint64_t from = range.begin[kSteps];
  const uint64_t to = range.end[kSteps];
  for (const auto& [ends, slices] : sliced_) {
    if (ends == std::tuple(from, to, detail)) return slices;
  }
  auto first = std::ranges::partition_point(
      buckets_, [&](const TimeBucket& bucket) { return bucket.end[kSteps] <= from; });
  auto last = std::ranges::partition_point(
      buckets_, [&](const TimeBucket& bucket) { return bucket.begin[kSteps] < to; });
  const auto slices = std::make_shared<Slices>();
  const uint64_t most = StepsToReread(/*detail=*/true);
  const uint64_t allowed = StepsToReread(detail);
  const bool few = last - first < kEnoughBuckets;
  absl::Status status;
  size_t leading = 0;
  if (from >= to) {
    last = first;
  } else if (few && to - from <= allowed) {
    status = Reread(from, to, kRereadBuckets, slices->reread);
    last = first;
  } else if (last - first > 1) {
    const uint64_t head_end = first->begin[kSteps] == from ? from : first->end[kSteps];
    const uint64_t tail_start = last[-1].end[kSteps] == to ? to : last[-1].begin[kSteps];
    if ((head_end - from) + (to - tail_start) <= allowed) {
      status = Reread(from, head_end, 1, slices->reread);
      leading = slices->reread.size();
      status.Update(Reread(tail_start, to, 1, slices->reread));
      if (head_end != from) ++first;
      if (tail_start != to) --last;
    }
  }
  if (!status.ok()) return status;
  std::vector<const TimeBucket*>& buckets = slices->buckets;
  for (const TimeBucket& bucket : slices->reread) buckets.push_back(&bucket);
  buckets.insert(buckets.begin() + leading, last - first, nullptr);
  for (size_t i = leading; first != last; ++first) buckets[i++] = &*first;
  slices->begin = buckets.empty() ? range.begin : buckets.front()->begin;
  slices->end = buckets.empty() ? range.begin : buckets.back()->end;
  slices->widened = from < to && slices->steps() != to - from;
  slices->coarse =
      allowed < most && (slices->widened || (few && to - from > allowed && to - from <= most));
  KeepSlices(range, detail, slices);
  return std::shared_ptr<const Slices>(slices);
}

absl::StatusOr<TracePosition> TraceIndex::ForEachEvent(
    const Range& range, const EventTable& table, const std::function<bool(const Event&)>& visit) {
  const uint64_t from = range.begin[kSteps];
  const uint64_t to = range.end[kSteps];
  if (from >= to) return range.begin;
  bool wanted = true;
  Scanner scanner = ScannerAt(
      restarts_->StartFor(kSteps, from), from, [&](Scanner& at) -> std::optional<uint64_t> {
        const uint64_t step = at.position()[kSteps];
        if (step == from)
          at.Watch(table, [&](const Event& event) { wanted = wanted && visit(event); });
        return wanted && step < to ? std::optional(step + 1) : std::nullopt;
      });
  if (absl::Status status = restarts_->Replay(scanner); !status.ok()) return status;
  return scanner.position();
}

}  // namespace startrail::viewer
