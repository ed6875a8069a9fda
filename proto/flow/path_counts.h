// The lists of a PathCounts record, which stands for a stretch of flow without its order.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "proto/flow/flow.h"

namespace startrail {

// The path ran so many times, but for its first `skip` instructions.
struct PathCount {
  Token token = 0;
  uint32_t skip = 0;
  uint64_t count = 0;
};

// They must be sorted by token.
std::string EncodePathCounts(std::span<const PathCount> counts);
// Stops at a row that is cut short or names no path, and then gives false.
bool DecodePathCounts(std::string_view list, const FlowTables& tables,
                      absl::FunctionRef<void(const PathCount&)> take);

}  // namespace startrail
