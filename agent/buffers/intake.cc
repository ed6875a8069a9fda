#include "agent/buffers/intake.h"

#include <array>
#include <utility>

#include "proto/trace_writer.h"

namespace startrail {
namespace {

// Leaves room for whatever else is in the record's chunk.
constexpr size_t kMaxRecordBytes = TraceWriter::kMaxChunkBytes / 2;

Schema WithCountedAsRecorded(Schema schema, bool counts) {
  const bool by_site = schema.Find("AllocationCounts") != nullptr;
  for (RecordType& type : schema.types) {
    const RecordId id{type.id};
    if (by_site && id == RecordId::kObjectAlloc) type = CatalogueEntry(id);
    if (counts || !type.counted || IsPartOfHeapDump(id)) continue;
    type.counted = false;
    type.fields.clear();
  }
  return schema;
}

}  // namespace

Intake::Intake(Schema schema, bool counts)
    : schema_(WithCountedAsRecorded(std::move(schema), counts)), counts_(Catalogue().size() + 1) {}

uint64_t Intake::Now() const {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now() - start_).count();
}

bool Intake::Admit(RecordId id, std::span<const Value> values, uint64_t count) {
  const RecordType* type = encoder_.Find(id);
  if (type == nullptr || queue_.closed()) return false;
  if (type->counted) {
    counts_[static_cast<size_t>(id)].fetch_add(count, std::memory_order_relaxed);
    return false;
  }
  size_t bytes = 0;
  for (const Value& value : values) bytes += value.bytes.size();
  if (bytes <= kMaxRecordBytes) return true;
  const std::string detail = type->name + " record over the limit of 127 MiB";
  EmitGlobal(RecordId::kLost, std::array<Value, 3>{"too-large", detail, 1});
  return false;
}

void Intake::EmitGlobal(RecordId id, std::span<const Value> values) {
  queue_.WaitForRoom(
      queue_.PushGlobal(Now(), [&](EntryList& list) { encoder_.Add(list, 0, id, values); }));
}

uint64_t Intake::QueueCounters(ThreadId thread, uint64_t* table) {
  std::vector<CounterGain> gains = counters_.Harvest(table);
  if (gains.empty()) return 0;
  return queue_.Push({.thread = thread, .time = Now(), .counters = std::move(gains)});
}

std::map<std::string, uint64_t> Intake::Totals() const {
  std::map<std::string, uint64_t> totals;
  for (const RecordType& entry : Catalogue()) {
    const RecordType* type = encoder_.Find(static_cast<RecordId>(entry.id));
    if (type != nullptr && type->counted) totals[type->name] = counts_[entry.id];
  }
  return totals;
}

}  // namespace startrail
