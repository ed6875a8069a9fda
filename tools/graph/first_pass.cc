#include "tools/graph/first_pass.h"

#include <malloc.h>

#include <span>
#include <utility>

namespace startrail {
namespace {

constexpr size_t kBatchBytes = size_t{1} << 18;
// A busy thread starts a new log every few batches, and each lane should have one to work on.
constexpr size_t kBatchesUnderWay = 20;
constexpr size_t kBusyBlockBytes = 1024;

}  // namespace

void GraphFirstPass::AddBlock(GraphItem item, uint64_t number, std::string_view packed) {
  Log& log = logs_.try_emplace(item.log, Log{static_cast<uint8_t>(1 - busy_lane_)}).first->second;
  has_gap_ = has_gap_ || number != ++log.blocks;
  if (has_gap_) return;
  const uint8_t lane = log.lane;
  if (packed.size() >= kBusyBlockBytes) busy_lane_ = lane;
  if (packed.empty()) {
    item.kind = GraphItem::kLogEnded;
    logs_.erase(item.log);
  }
  Queue({std::move(item), lane, std::string(packed)});
}

void GraphFirstPass::Add(GraphItem item) { Queue({std::move(item)}); }

void GraphFirstPass::Queue(Pending pending) {
  batch_bytes_ += sizeof pending + pending.packed.size();
  batch_.push_back(std::move(pending));
  if (batch_bytes_ < kBatchBytes) return;
  StartBatch();
  StoreBatches(kBatchesUnderWay);
}

void GraphFirstPass::StartBatch() {
  batch_bytes_ = 0;
  std::vector<Pending>& batch = started_.emplace_back(std::exchange(batch_, {}));
  for (size_t lane = 0; lane < lanes_.size(); ++lane) {
    lanes_[lane].worker.Add([this, lane, &batch] {
      for (Pending& pending : batch) {
        if (pending.lane == lane) lanes_[lane].Take(pending, drops_uses_);
      }
    });
  }
}

void GraphFirstPass::Lane::Take(Pending& pending, bool drops_uses) {
  const GraphItem& item = pending.item;
  if (item.kind == GraphItem::kLogEnded) {
    unpackers.erase(item.log);
    mentions.EndLog(item.log);
  }
  if (item.kind != GraphItem::kBlock) return;
  std::unique_ptr<GraphUnpacker>& unpacker = unpackers[item.log];
  if (unpacker == nullptr) unpacker = std::make_unique<GraphUnpacker>();
  pending.is_damaged = !unpacker->Unpack(pending.packed, words);
  if (pending.is_damaged) return;
  if (!drops_uses) return mentions.TakeBlock(item.log, item.time, words);
  const size_t kept = mentions.TakeAndFilter(item.log, item.time, words);
  if (packer == nullptr) packer = std::make_unique<GraphPacker>();
  pending.packed = packer->Pack(std::span(words).first(kept));
}

void GraphFirstPass::StoreBatches(size_t left) {
  for (; started_.size() > left; started_.pop_front()) {
    for (Lane& lane : lanes_) lane.worker.Wait(started_.size() - 1);
    std::string stored;
    for (const Pending& pending : started_.front()) {
      if (pending.is_damaged)
        damage_ = absl::DataLossError("a block of the object graph makes no sense");
      if (!damage_.ok()) break;
      // No log has a number as high as a lane's.
      const uint64_t history = drops_uses_ ? UINT64_MAX - pending.lane : pending.item.log;
      PackedItem{pending.item, history, pending.packed}.AppendTo(stored);
    }
    if (!stored.empty()) spool_.Append(stored);
  }
}

absl::Status GraphFirstPass::Finish() {
  if (!batch_.empty()) StartBatch();
  StoreBatches(0);
  if (has_gap_) {
    damage_.Update(
        absl::DataLossError("a part of the object graph is missing, and the rest needs it"));
  }
  absl::Status status;
  for (Lane& lane : lanes_) {
    lane.unpackers.clear();
    status.Update(lane.mentions.status());
  }
  // The next pass has other threads, which would not use what these have freed.
  malloc_trim(0);
  return status;
}

void GraphFirstPass::ReleaseMemory(Epoch now) {
  for (Lane& lane : lanes_) lane.mentions.ReleaseMemory(now);
}

}  // namespace startrail
