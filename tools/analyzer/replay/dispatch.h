// The operations of one replay, flattened into a list for each event. Every list keeps their order.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/analyzer/counting/profile_builder.h"
#include "tools/analyzer/replay.h"
#include "tools/analyzer/replay/trigger.h"

namespace startrail {

struct Dispatch {
  struct RecordLists {
    std::vector<size_t> shards;  // by index in `operations`
    std::vector<Operation*> observers;
    bool ordered = false;       // the record has to be replayed in the order of the trace
    bool needs_frames = false;  // it is charged to the call stack
  };

  // Fails if the trace lacks what an operation needs.
  static absl::StatusOr<Dispatch> Flatten(std::span<Operation* const> roots, const Schema& schema,
                                          const ReplayOptions& options);

  const RecordLists& For(const Record& record) const {
    return by_record_type[record.type - first_type];
  }

  std::vector<Operation*> operations;  // each after those that it needs
  std::vector<Needs> needs;
  const RecordType* first_type = nullptr;
  std::vector<RecordLists> by_record_type;  // in the order of the schema
  std::unique_ptr<ProfileBuilder> builder;  // the first operation, if any needs the profile
  ReplayOptions options;
  Trigger* trigger = nullptr;
  bool trigger_hears_flow = false;
};

}  // namespace startrail
