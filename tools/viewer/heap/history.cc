#include "tools/viewer/heap/history.h"

#include <algorithm>
#include <cstring>

#include "proto/layout_codec.h"

namespace startrail::viewer {
namespace {

constexpr size_t kMaxNotices = 10;

uint64_t Since(uint64_t& last, uint64_t now) {
  return now - std::min(std::exchange(last, now), now);
}

}  // namespace

absl::Status History::Add(std::string_view encoded, const EventCounts* counts) {
  const absl::StatusOr<HeapLayout> layout = DecodeLayout(encoded);
  if (!layout.ok()) return absl::DataLossError(layout.status().message());
  ++counts_[static_cast<size_t>(layout->event)];
  const Meters meters{counts != nullptr ? *counts : counts_, Since(last_time_, layout->time),
                      Since(last_compensation_, layout->compensation)};
  std::string block(reinterpret_cast<const char*>(&meters), sizeof meters);
  const absl::StatusOr<BlockFile::Place> place = file_.Append(block.append(encoded));
  if (!place.ok()) return place.status();

  const std::lock_guard lock(mutex_);
  stored_.push_back({*place, layout->event});
  extents_.resize(std::max(extents_.size(), layout->spaces.size()));
  for (size_t space = 0; space < layout->spaces.size(); ++space) {
    const std::vector<uint8_t>& control = layout->spaces[space].control;
    size_t extent = control.size();
    while (extent > 0 && (control[extent - 1] & kTileUnused) != 0) --extent;
    extents_[space] = std::max(extents_[space], extent);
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
  const BlockFile::Place place = stored_[index].place;
  lock.unlock();
  const absl::StatusOr<std::string> block = file_.Read(place);
  if (!block.ok()) return block.status();
  Meters meters;
  std::memcpy(&meters, block->data(), sizeof meters);
  absl::StatusOr<HeapLayout> layout = DecodeLayout(std::string_view(*block).substr(sizeof meters));
  if (!layout.ok()) return layout.status();
  return Snapshot{index, meters, *std::move(layout)};
}

std::vector<size_t> History::extents() const {
  const std::lock_guard lock(mutex_);
  return extents_;
}

std::vector<std::string> History::notices() const {
  const std::lock_guard lock(mutex_);
  return notices_;
}

}  // namespace startrail::viewer
