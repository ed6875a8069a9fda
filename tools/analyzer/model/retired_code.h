// Classes that the JVM has unloaded, as a replay is about to forget them.
#pragma once

#include "absl/container/flat_hash_set.h"
#include "tools/analyzer/model/profile.h"

namespace startrail {

struct RetiredCode {
  // A class may come again, with nothing more in its methods.
  absl::flat_hash_set<ClassId> classes;
  absl::flat_hash_set<MethodId> methods;
  // The rows that name any of them, also at the sites of other code. No later profile has those.
  Profile profile;
};

}  // namespace startrail
