#include "tools/viewer/index/method_profiles.h"

#include <algorithm>
#include <vector>

#include "proto/records/entry_codec.h"

namespace startrail::viewer {

void MethodProfiles::AddRetired(const Methods& methods) {
  std::vector<uint64_t> numbers;
  for (const auto& [id, method] : methods) {
    numbers.insert(numbers.end(), {static_cast<uint64_t>(id), method.entries, method.instructions,
                                   method.counts.size()});
    numbers.insert(numbers.end(), method.counts.begin(), method.counts.end());
  }
  retired_.Append(PackList(numbers));
}

absl::StatusOr<std::pair<MethodId, MethodProfile>> MethodProfiles::Busiest(
    std::span<const MethodId> ids) const {
  std::pair<MethodId, MethodProfile> best(ids.empty() ? MethodId::kNone : ids.back(), {});
  const auto consider = [&](MethodId id, const MethodProfile& method) {
    if (std::ranges::binary_search(ids, id) &&
        std::pair(method.instructions + method.entries, id) >=
            std::pair(best.second.instructions + best.second.entries, best.first)) {
      best = {id, method};
    }
  };
  for (const auto& [id, method] : rest_) consider(id, method);
  const absl::Status status = retired_.ForEach([&](std::string_view block) {
    const std::vector<uint64_t> numbers = UnpackList(block);
    for (auto at = numbers.begin(); at != numbers.end();) {
      const auto end = at + 4 + static_cast<ptrdiff_t>(at[3]);
      consider(MethodId{at[0]}, {.entries = at[1], .instructions = at[2], .counts = {at + 4, end}});
      at = end;
    }
    return absl::OkStatus();
  });
  if (!status.ok()) return status;
  return best;
}

}  // namespace startrail::viewer
