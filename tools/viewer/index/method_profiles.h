// The counts of each method, for the view of its code. Those of retired methods are in a temporary
// file.
#pragma once

#include <map>
#include <span>
#include <utility>

#include "absl/status/statusor.h"
#include "base/temporary_file.h"
#include "tools/analyzer/model/profile.h"

namespace startrail::viewer {

class MethodProfiles {
 public:
  using Methods = std::map<MethodId, MethodProfile>;

  void AddRetired(const Methods& methods);
  void SetRest(Methods methods) { rest_ = std::move(methods); }

  // Of these, which are sorted, the one that ran most, or else the latest. The profile has only its
  // entries, instructions and counts.
  absl::StatusOr<std::pair<MethodId, MethodProfile>> Busiest(std::span<const MethodId> ids) const;

 private:
  Spool retired_{std::make_shared<TemporaryFile>(TemporaryFile::Storage::kLightlyCompressed,
                                                 TemporaryFile::OnFailure::kKeepInMemory)};
  Methods rest_;
};

}  // namespace startrail::viewer
