#include "proto/flow/path_counts.h"

#include <optional>
#include <utility>

#include "base/varint.h"

namespace startrail {

std::string EncodePathCounts(std::span<const PathCount> counts) {
  std::string list;
  Token previous = 0;
  for (const auto [token, skip, count] : counts) {
    AppendVarint(list, token - std::exchange(previous, token));
    AppendVarint(list, skip);
    AppendVarint(list, count);
  }
  return list;
}

bool DecodePathCounts(std::string_view list, const FlowTables& tables,
                      absl::FunctionRef<void(const PathCount&)> take) {
  for (Token token = 0; !list.empty();) {
    const std::optional<uint64_t> step = TakeVarint(list);
    const std::optional<uint64_t> skip = TakeVarint(list);
    const std::optional<uint64_t> count = TakeVarint(list);
    if (!step || !skip || !count || *step > kMaxToken) return false;
    const Path* const path = tables.Find(token += *step);
    if (path == nullptr || *skip > path->instructions) return false;
    if (*count != 0) take({token, static_cast<uint32_t>(*skip), *count});
  }
  return true;
}

}  // namespace startrail
