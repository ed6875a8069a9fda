#include "tools/each/call_table.h"

#include <algorithm>
#include <utility>

#include "base/units.h"

namespace startrail {

void CallRow::Add(const Costs& costs, uint64_t count) {
  runs += count;
  total += costs * count;
  most_bytes = std::max(most_bytes, costs.bytes);
  runs_by_bytecodes[costs.bytecodes] += count;
}

uint64_t CallRow::BytecodesAt(uint64_t rank) const {
  std::vector<std::pair<uint64_t, uint64_t>> sorted(runs_by_bytecodes.begin(),
                                                    runs_by_bytecodes.end());
  std::ranges::sort(sorted);
  for (const auto& [bytecodes, count] : sorted) {
    if (rank < count) return bytecodes;
    rank -= count;
  }
  return 0;
}

void CallTable::Merge(const CallTable& other) {
  for (const auto& [key, more] : other.rows) {
    CallRow& row = rows.try_emplace(key, CallRow{more.label}).first->second;
    row.argument = more.argument;
    row.runs += more.runs;
    row.thrown += more.thrown;
    row.total += more.total;
    row.loading_bytecodes += more.loading_bytecodes;
    row.most_bytes = std::max(row.most_bytes, more.most_bytes);
    for (const auto& [bytecodes, count] : more.runs_by_bytecodes)
      row.runs_by_bytecodes[bytecodes] += count;
    for (const auto& [name, share] : more.shares) row.shares[name] += share;
  }
  begun_earlier += other.begun_earlier;
  unfinished += other.unfinished;
  std::erase_if(unmatched, [&](const auto& own) { return !other.unmatched.contains(own.first); });
  has_chosen_method |= other.has_chosen_method;
  has_bytecodes &= other.has_bytecodes;
  has_objects &= other.has_objects;
  lacks_tasks |= other.lacks_tasks;
  repeatable &= other.repeatable;
}

std::vector<const CallRow*> CallTable::Ranked() const {
  std::vector<const CallRow*> ranked;
  ranked.reserve(rows.size());
  for (const auto& [key, row] : rows) ranked.push_back(&row);
  std::ranges::stable_sort(ranked, std::greater(), [&](const CallRow* row) {
    return has_bytecodes ? row->total.bytecodes : row->total.calls;
  });
  return ranked;
}

std::vector<std::string> CallTable::Notes() const {
  std::vector<std::string> notes;
  const auto left_out = [&](uint64_t count, const char* why) {
    if (count == 0) return;
    notes.push_back(WithSeparators(count) + (count == 1 ? " call " : " calls ") + why +
                    (count == 1 ? ", and is in no figure" : ", and are in no figure"));
  };
  left_out(begun_earlier, "began before the trace");
  left_out(unfinished, "did not end in the trace");
  if (lacks_tasks) {
    notes.emplace_back(
        "the trace does not show what a call hands to other threads, so that is left out; add to "
        "the spec: event Task* { *: yes; }");
  }
  return notes;
}

}  // namespace startrail
