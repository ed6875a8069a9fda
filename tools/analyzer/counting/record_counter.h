// Counts the events that a trace holds as records, where the flow does not imply them.
#pragma once

#include <cstdint>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "tools/analyzer/model/field_reader.h"
#include "tools/analyzer/model/profile.h"
#include "tools/analyzer/model/program.h"

namespace startrail {

class RecordCounter {
 public:
  RecordCounter(const Schema& schema, const Program& program);

  // Where these hold, the records are all that counts, whatever the flow implies.
  bool counts_entries() const { return counts_entries_; }
  bool counts_allocations() const {
    return allocation_.sampled() || allocation_counts_.type != nullptr;
  }
  bool has_sizes() const { return allocation_.size.present(); }

  // `top` is the method on top of the thread's stack.
  void Count(const Record& record, MethodId top);
  // All since the last call.
  Profile Take();

 private:
  void CountAllocation(const SiteEvent& event, const Record& record, MethodId top, uint64_t count);
  void CountSample(Site instruction);

  const Program& program_;
  SiteEvent allocation_;
  SiteEvent allocation_counts_;
  FieldReader allocation_count_{allocation_counts_.type, "count"};
  SiteEvent contention_;
  SiteEvent class_load_;
  SiteEvent entry_;
  SiteEvent instruction_;
  bool counts_entries_;
  Profile profile_;
  absl::flat_hash_map<std::tuple<MethodId, uint64_t, ClassId>, size_t> allocation_rows_;
};

}  // namespace startrail
