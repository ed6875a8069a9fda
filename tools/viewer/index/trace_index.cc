#include "tools/viewer/index/trace_index.h"

#include <algorithm>
#include <utility>

namespace startrail::viewer {
namespace {

// A range that has fewer segments than the first is cut anew into the second.
constexpr ptrdiff_t kEnoughSegments = 300;
constexpr uint64_t kRereadSegments = 600;
// A question that asks for detail may read this many times more.
constexpr uint64_t kDetailFactor = 12;
constexpr size_t kKeptSlices = 3;
constexpr size_t kKeptPlaces = 64;

}  // namespace

TraceIndex::TraceIndex(std::unique_ptr<TraceReader> reader, const IndexLimits& limits)
    : reader_(std::move(reader)),
      limits_(limits),
      catalog_(header().schema, program_),
      spool_(header().schema) {}

Scanner TraceIndex::ScannerAt(const Mark& start, uint64_t first_cut, Scanner::OnCut on_cut) {
  return {header().schema, program_,          catalog_,           start,
          first_cut,       std::move(on_cut), limits_.memo_memory};
}

absl::StatusOr<Mark> TraceIndex::Locate(Axis axis, uint64_t value) {
  if (value == 0) return Mark{};
  if (value >= end_[axis]) return end_;
  if (!spool_.status().ok()) {
    return std::ranges::partition_point(
               segments_, [&](const Segment& segment) { return segment.end[axis] <= value; })
        ->begin;
  }
  if (const auto found = located_.find({axis, value}); found != located_.end()) {
    return found->second;
  }
  Mark place = spool_.StartFor(axis, value);
  Scanner scanner = ScannerAt(place, place[kSteps], [&](Scanner& at) -> std::optional<uint64_t> {
    if (at.mark()[axis] > value) return std::nullopt;
    place = at.mark();
    return place[kSteps] + 1;
  });
  if (absl::Status status = spool_.Replay(scanner); !status.ok()) return status;
  if (located_.size() == kKeptPlaces) located_.clear();
  return located_[{axis, value}] = place;
}

Mark TraceIndex::SegmentEndAfter(const Mark& place) const {
  const auto segment = std::ranges::partition_point(
      segments_, [&](const Segment& candidate) { return candidate.end[kSteps] <= place[kSteps]; });
  return segment == segments_.end() ? end_ : segment->end;
}

uint64_t TraceIndex::StepsToReread(bool detail) const {
  if (!spool_.status().ok() || effort_ == 0) return 0;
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
    for (const Segment& segment : sliced_[kept].second->reread) memory += segment.memory();
  }
  sliced_.resize(kept);
}

absl::Status TraceIndex::Reread(uint64_t from, uint64_t to, uint64_t pieces,
                                std::vector<Segment>& out) {
  if (from >= to) return absl::OkStatus();
  const uint64_t length = (to - from + pieces - 1) / pieces;
  Scanner scanner =
      ScannerAt(spool_.StartFor(kSteps, from), from, [&](Scanner& at) -> std::optional<uint64_t> {
        Segment segment = at.TakeSegment();
        const uint64_t step = segment.end[kSteps];
        if (step > from) out.push_back(std::move(segment));
        return step == to ? std::nullopt : std::optional(std::min(to, step + length));
      });
  return spool_.Replay(scanner);
}

absl::StatusOr<std::shared_ptr<const Slices>> TraceIndex::Slice(const Range& range, bool detail) {
  const uint64_t from = range.begin[kSteps];
  const uint64_t to = range.end[kSteps];
  for (const auto& [ends, slices] : sliced_) {
    if (ends == std::tuple(from, to, detail)) return slices;
  }
  auto first = std::ranges::partition_point(
      segments_, [&](const Segment& segment) { return segment.end[kSteps] <= from; });
  auto last = std::ranges::partition_point(
      segments_, [&](const Segment& segment) { return segment.begin[kSteps] < to; });
  const auto slices = std::make_shared<Slices>();
  const uint64_t most = StepsToReread(/*detail=*/true);
  const uint64_t allowed = StepsToReread(detail);
  const bool few = last - first < kEnoughSegments;
  absl::Status status;
  size_t leading = 0;
  if (from >= to) {
    last = first;
  } else if (few && to - from <= allowed) {
    status = Reread(from, to, kRereadSegments, slices->reread);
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
  std::vector<const Segment*>& segments = slices->segments;
  for (const Segment& segment : slices->reread) segments.push_back(&segment);
  segments.insert(segments.begin() + leading, last - first, nullptr);
  for (size_t i = leading; first != last; ++first) segments[i++] = &*first;
  slices->begin = segments.empty() ? range.begin : segments.front()->begin;
  slices->end = segments.empty() ? range.begin : segments.back()->end;
  slices->widened = from < to && slices->steps() != to - from;
  slices->coarse =
      allowed < most && (slices->widened || (few && to - from > allowed && to - from <= most));
  KeepSlices(range, detail, slices);
  return std::shared_ptr<const Slices>(slices);
}

absl::StatusOr<Mark> TraceIndex::ForEachEvent(const Range& range, const Subject& subject,
                                              const std::function<bool(const Event&)>& visit) {
  const uint64_t from = range.begin[kSteps];
  const uint64_t to = range.end[kSteps];
  if (from >= to) return range.begin;
  bool wanted = true;
  Scanner scanner =
      ScannerAt(spool_.StartFor(kSteps, from), from, [&](Scanner& at) -> std::optional<uint64_t> {
        const uint64_t step = at.mark()[kSteps];
        if (step == from)
          at.Watch(subject, [&](const Event& event) { wanted = wanted && visit(event); });
        return wanted && step < to ? std::optional(step + 1) : std::nullopt;
      });
  if (absl::Status status = spool_.Replay(scanner); !status.ok()) return status;
  return scanner.mark();
}

}  // namespace startrail::viewer
