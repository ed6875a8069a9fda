#include "tools/heap_viewer/history.h"

#include <algorithm>
#include <cstring>

#include "proto/layout_codec.h"

namespace startrail::viewer {
namespace {

constexpr size_t kMaxNotices = 10;
constexpr size_t kShortGap = 16;

uint64_t Since(uint64_t& last, uint64_t now) {
  return now - std::min(std::exchange(last, now), now);
}

}  // namespace

absl::Status History::Add(std::string_view encoded, const EventCounts* counts) {
  const absl::StatusOr<HeapLayout> layout = DecodeLayout(encoded);
  if (!layout.ok()) return absl::DataLossError(layout.status().message());
  ++counts_[static_cast<size_t>(layout->event)];
  const Meters meters{counts != nullptr ? *counts : counts_, Since(last_time_, layout->time),
                      Since(last_compensation_, layout->compensation),
                      std::exchange(last_used_, layout->used)};
  std::string block(reinterpret_cast<const char*>(&meters), sizeof meters);
  const absl::StatusOr<TemporaryFile::Extent> place = file_.Append(block.append(encoded));
  if (!place.ok()) return place.status();

  const std::lock_guard lock(mutex_);
  stored_.push_back({*place, layout->event});
  had_memory_.resize(std::max(had_memory_.size(), layout->spaces.size()));
  for (size_t space = 0; space < layout->spaces.size(); ++space) {
    const std::vector<uint8_t>& control = layout->spaces[space].control;
    had_memory_[space].resize(std::max(had_memory_[space].size(), control.size()));
    for (size_t tile = 0; tile < control.size(); ++tile) {
      if ((control[tile] & kTileUnused) == 0) had_memory_[space][tile] = true;
    }
  }
  return absl::OkStatus();
}

void History::AddNotice(const std::string& notice) {
  const std::lock_guard lock(mutex_);
  if (notices_.size() < kMaxNotices && std::ranges::count(notices_, notice) == 0) {
    notices_.push_back(notice);
  }
}

size_t History::size() const {
  const std::lock_guard lock(mutex_);
  return stored_.size();
}

LayoutEvent History::EventAt(size_t index) const {
  const std::lock_guard lock(mutex_);
  return stored_[index].event;
}

absl::StatusOr<Snapshot> History::Read(size_t index) const {
  std::unique_lock lock(mutex_);
  const TemporaryFile::Extent place = stored_[index].place;
  lock.unlock();
  const absl::StatusOr<std::string> block = file_.Read(place);
  if (!block.ok()) return block.status();
  Meters meters;
  std::memcpy(&meters, block->data(), sizeof meters);
  absl::StatusOr<HeapLayout> layout = DecodeLayout(std::string_view(*block).substr(sizeof meters));
  if (!layout.ok()) return layout.status();
  return Snapshot{index, meters, *std::move(layout)};
}

std::vector<std::vector<TileRange>> History::extents() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::vector<TileRange>> extents;
  for (const std::vector<bool>& tiles : had_memory_) {
    std::vector<TileRange>& ranges = extents.emplace_back();
    for (size_t tile = 0; tile < tiles.size(); ++tile) {
      if (!tiles[tile]) continue;
      if (ranges.empty() || tile > ranges.back()[1] + kShortGap) ranges.push_back({tile, tile});
      ranges.back()[1] = tile + 1;
    }
  }
  return extents;
}

std::vector<std::string> History::notices() const {
  const std::lock_guard lock(mutex_);
  return notices_;
}

}  // namespace startrail::viewer
