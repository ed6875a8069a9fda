// Notices a --space, --app or --library that matches nothing, once the whole trace has been read.
#pragma once

#include "absl/status/status.h"
#include "tools/analyzer/model/space.h"

namespace startrail {

// Fails if the space has no class, or a prefix of the application starts no class's name.
absl::Status CheckSpace(const Program& program, Space space, const SpaceRule& rule);

// Fails if a prefix starts no class's name. That is worth a message, but no exit code: it empties
// no result, and one list of libraries may serve many programs.
absl::Status CheckLibrary(const Program& program, const SpaceRule& rule);

}  // namespace startrail
