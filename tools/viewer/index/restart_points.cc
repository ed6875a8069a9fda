#include "tools/viewer/index/restart_points.h"

#include <algorithm>
#include <utility>
#include <variant>

#include "proto/records/entry_codec.h"
#include "tools/analyzer/model/class_archive.h"

namespace startrail::viewer {
namespace {

// Finding a place may go through a section one step at a time, so they are short.
constexpr SectionSize kViewerSections{.least_steps = uint64_t{1} << 19, .divisor = 4096};
// One point in so many lists all sites. The others list those that differ from the point before.
constexpr size_t kPointsPerFullList = 32;

}  // namespace

RestartPoints::RestartPoints(const TraceReader& reader, Program& program)
    : reader_(reader), program_(program), cutter_(reader, kViewerSections, index_) {
  program.UseTables(tables_);
}

void RestartPoints::Play(const TraceItem& item, Scanner& scanner) {
  const auto* const chunk = std::get_if<Chunk>(&item);
  if (chunk != nullptr) cutter_.KeepState(chunk->thread, scanner.StateOf(chunk->thread));
  scanner.Play(item);
  if (chunk == nullptr || !cutter_.EndChunk(*chunk)) return;
  const size_t listed =
      (points_.size() - StartOf(era_)) % kPointsPerFullList == 0 ? 0 : last_targets_.size();
  last_targets_.resize(scanner.sites().first_targets().size());
  std::vector<uint64_t> targets;
  for (size_t site = 0; site < last_targets_.size(); ++site) {
    const uint64_t id = scanner.sites().LastTarget(site);
    if (std::exchange(last_targets_[site], id) != id || site >= listed)
      targets.insert(targets.end(), {site, id});
  }
  points_.push_back({scanner.position(), Store(targets), scanner.call_progress()});
}

void RestartPoints::EndEra(const Scanner& scanner) {
  cutter_.EndEra(program_);
  ++era_;
  points_.resize(index_.sections_size());
  points_.back() = {scanner.position(), {}, scanner.call_progress()};
  last_targets_.clear();
  KeepFirstTargets(scanner);
}

void RestartPoints::Finish(const Scanner& scanner) {
  KeepFirstTargets(scanner);
  if (era_ != 0) last_tables_ = program_.archive()->AddTables(program_);
}

TemporaryFile::Extent RestartPoints::Store(const std::vector<uint64_t>& list) {
  return list.empty() ? TemporaryFile::Extent() : program_.archive()->Append(PackList(list));
}

std::vector<uint64_t> RestartPoints::Load(TemporaryFile::Extent list) const {
  return UnpackList(program_.archive()->Read(list));
}

void RestartPoints::KeepFirstTargets(const Scanner& scanner) {
  std::vector<uint64_t> numbers;
  for (const auto& [site, misses, id] : scanner.sites().first_targets())
    numbers.insert(numbers.end(), {site, misses, id});
  first_targets_.push_back(Store(numbers));
}

size_t RestartPoints::Find(Axis axis, uint64_t value) const {
  const auto reached = [&](const Point& point) { return point.position[axis] <= value; };
  return std::ranges::partition_point(points_, reached) - points_.begin() - 1;
}

void RestartPoints::UseTablesOf(int era) {
  if (std::exchange(era_, era) == era) return;
  *tables_ = {};
  *tables_ = program_.archive()->ReadTables(
      era == index_.eras_size()
          ? last_tables_
          : TemporaryFile::Extent{index_.eras(era).offset(), index_.eras(era).size()});
}

void RestartPoints::RestoreTargets(size_t point, int era, Scanner& scanner) const {
  std::vector<uint64_t> sites = Load(first_targets_[era]);
  for (size_t at = point - (point - StartOf(era)) % kPointsPerFullList; at <= point; ++at) {
    const std::vector<uint64_t> targets = Load(points_[at].targets);
    if (!program_.archive()->status().ok()) return;
    for (size_t i = 0; i < targets.size(); i += 2) sites[3 * targets[i] + 2] = targets[i + 1];
  }
  for (size_t i = 0; i < sites.size(); i += 3)
    scanner.Restore(SiteTarget{sites[i], static_cast<SeriesId>(sites[i + 1]), sites[i + 2]});
}

absl::Status RestartPoints::Replay(Scanner& scanner) {
  auto first = static_cast<int>(Find(kSteps, scanner.position()[kSteps]));
  scanner.Restore(points_[first].call);
  absl::Status status;
  for (bool wanted = true; wanted && status.ok() && first < index_.sections_size();) {
    const int era = EraOf(index_, first);
    const int end = era < index_.eras_size() ? index_.eras(era).end() : index_.sections_size();
    scanner.StartEra([](MethodId /*method*/) { return false; });
    UseTablesOf(era);
    RestoreTargets(first, era, scanner);
    status = ReadSections(
        reader_, index_, std::exchange(first, end), end,
        [&](const Checkpoint& checkpoint) { scanner.Restore(checkpoint); },
        [&](const TraceItem& item) { return wanted = scanner.Play(item); });
  }
  return status.ok() ? program_.archive()->status() : status;
}

}  // namespace startrail::viewer
