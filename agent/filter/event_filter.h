// Totals each type of event, and picks the ones to record: all, every Nth, or none if counted.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "proto/records/catalogue.h"
#include "proto/records/schema.h"

namespace startrail {

class EventFilter {
 public:
  // The schema's ids must be those of the catalogue.
  explicit EventFilter(const Schema& schema) : schema_(schema), rules_(Catalogue().size() + 1) {
    for (const RecordType& type : schema.types) {
      if (!type.counted) rules_[type.id] = {.period = type.period, .next = type.period};
    }
  }

  // Notes one occurrence, and returns whether to record it.
  bool Take(RecordId event) {
    Rule& rule = rules_[static_cast<size_t>(event)];
    if (++rule.total != rule.next) return false;
    rule.next += rule.period;
    return true;
  }

  // Notes `count` occurrences, and calls `take` with the index of each one to record.
  template <typename Take>
  void TakeAmong(RecordId event, uint64_t count, Take take) {
    Rule& rule = rules_[static_cast<size_t>(event)];
    const uint64_t first = rule.total + 1;
    rule.total += count;
    for (; rule.next <= rule.total; rule.next += rule.period) take(rule.next - first);
  }

  // For an event that is not recorded.
  void Count(RecordId event, uint64_t count) { rules_[static_cast<size_t>(event)].total += count; }

  bool RecordsAll(RecordId event) const { return rules_[static_cast<size_t>(event)].period == 1; }
  bool Samples(RecordId event) const { return rules_[static_cast<size_t>(event)].period > 1; }

  // Adds those of the events that are counted or sampled.
  void AddTotals(std::map<std::string, uint64_t>& totals) const {
    for (const RecordType& type : schema_.types) {
      if (type.counted || type.period > 1) totals[type.name] += rules_[type.id].total;
    }
  }

 private:
  struct Rule {
    uint64_t period = 0;  // 0: never recorded
    uint64_t next = UINT64_MAX;
    uint64_t total = 0;
  };

  const Schema& schema_;
  std::vector<Rule> rules_;  // by RecordId
};

}  // namespace startrail
