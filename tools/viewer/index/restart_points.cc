#include "tools/viewer/index/restart_points.h"

#include <algorithm>
#include <utility>
#include <variant>

#include "proto/records/entry_codec.h"

namespace startrail::viewer {
namespace {

// Finding a place may go through a section one step at a time, so they are short.
constexpr SectionSize kViewerSections{.least_steps = uint64_t{1} << 19, .divisor = 4096};
// One point in so many lists all sites. The others list those that differ from the point before.
constexpr size_t kPointsPerFullList = 32;

}  // namespace

RestartPoints::RestartPoints(const TraceReader& reader)
    : reader_(reader), cutter_(reader, kViewerSections, index_) {}

void RestartPoints::Play(const TraceItem& item, Scanner& scanner) {
  const auto* const chunk = std::get_if<Chunk>(&item);
  if (chunk != nullptr) cutter_.KeepState(chunk->thread, scanner.StateOf(chunk->thread));
  scanner.Play(item);
  if (chunk == nullptr || !cutter_.EndChunk(*chunk)) return;
  const size_t listed = points_.size() % kPointsPerFullList == 0 ? 0 : last_targets_.size();
  last_targets_.resize(scanner.first_targets().size());
  std::vector<uint64_t> targets;
  for (size_t site = 0; site < last_targets_.size(); ++site) {
    const uint64_t id = scanner.LastTarget(site);
    if (std::exchange(last_targets_[site], id) != id || site >= listed)
      targets.insert(targets.end(), {site, id});
  }
  points_.push_back({scanner.position(), PackList(targets), scanner.call_progress()});
}

size_t RestartPoints::Find(Axis axis, uint64_t value) const {
  const auto reached = [&](const Point& point) { return point.position[axis] <= value; };
  return std::ranges::partition_point(points_, reached) - points_.begin() - 1;
}

absl::Status RestartPoints::Replay(Scanner& scanner) const {
  const size_t first = Find(kSteps, scanner.position()[kSteps]);
  std::vector<SiteTarget> sites = first_targets_;
  for (size_t point = first - first % kPointsPerFullList; point <= first; ++point) {
    const std::vector<uint64_t> targets = UnpackList(points_[point].targets);
    for (size_t i = 0; i < targets.size(); i += 2) sites[targets[i]].id = targets[i + 1];
  }
  for (const SiteTarget& site : sites) scanner.Restore(site);
  scanner.Restore(points_[first].call);
  return ReadSections(
      reader_, index_, static_cast<int>(first), index_.sections_size(),
      [&](const Checkpoint& checkpoint) { scanner.Restore(checkpoint); },
      [&](const TraceItem& item) { return scanner.Play(item); });
}

}  // namespace startrail::viewer
