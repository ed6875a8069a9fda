#include "tools/analyzer/counting/record_counter.h"

#include <utility>

#include "tools/analyzer/model/needs.h"

namespace startrail {
namespace {

// The event whose plain records count as entries.
std::string_view EntryEvent(const Schema& schema) {
  const RecordType* entry = schema.Find("MethodEntry");
  return entry != nullptr && entry->period > 1 ? "MethodEntry" : "MethodEntry2";
}

}  // namespace

RecordCounter::RecordCounter(const Schema& schema, const Program& program)
    : program_(program),
      allocation_(schema, "ObjectAlloc"),
      allocation_counts_(schema, "AllocationCounts"),
      contention_(schema, "MonitorContendedEnter"),
      class_load_(schema, "ClassLoad"),
      entry_(schema, EntryEvent(schema)),
      instruction_(schema, "InstructionStart"),
      counts_entries_(EntriesAreRecords(schema)) {}

void RecordCounter::Count(const Record& record, MethodId top) {
  if (record.type == allocation_.type) {
    CountAllocation(allocation_, record, top, 1);
  } else if (record.type == allocation_counts_.type) {
    CountAllocation(allocation_counts_, record, top, allocation_count_.Read(record));
  } else if (record.type == entry_.type && counts_entries_) {
    ++profile_.methods[entry_.method.Read(record, top)].entries;
  } else if (record.type == instruction_.type && instruction_.sampled()) {
    CountSample(instruction_.SiteOf(record, top));
  } else if (record.type == contention_.type) {
    ++profile_.contended_locks[contention_.SiteOf(record, top)];
  } else if (record.type == class_load_.type) {
    profile_.class_loads.push_back(class_load_.class_id.Read<ClassId>(record));
  }
}

void RecordCounter::CountAllocation(const SiteEvent& event, const Record& record, MethodId top,
                                    uint64_t count) {
  const Site site = event.SiteOf(record, top);
  const auto class_id = event.class_id.Read<ClassId>(record);
  std::vector<AllocationProfile>& rows = profile_.allocations;
  const auto [row, added] =
      allocation_rows_.try_emplace(std::tuple(site.method, site.offset, class_id), rows.size());
  if (added) rows.push_back({site, class_id});
  rows[row->second].AddObjects(event.size.Read(record), count);
}

void RecordCounter::CountSample(Site instruction) {
  MethodProfile& method = profile_.methods[instruction.method];
  ++method.instructions;
  const MethodCode* code = program_.CodeOf(instruction.method);
  const int index =
      code == nullptr ? -1 : IndexAt(code->instructions, static_cast<int64_t>(instruction.offset));
  if (index < 0) return;
  method.counts.resize(code->instructions.size());
  ++method.counts[index];
}

Profile RecordCounter::Take() {
  allocation_rows_.clear();
  return std::exchange(profile_, {});
}

}  // namespace startrail
