// The events and fields that a spec may name: the catalogue's, and those of *J that it lacks.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "proto/records/schema.h"

namespace startrail {

struct KnownEvent {
  std::string_view name;
  // Null if the event cannot be recorded.
  const RecordType* type = nullptr;
  // The fields of `type` in its order, then those that cannot be recorded.
  std::vector<std::string_view> fields;
};

// The catalogue's events in its order, then those that cannot be recorded.
std::span<const KnownEvent> KnownEvents();

}  // namespace startrail
