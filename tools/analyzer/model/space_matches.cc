#include "tools/analyzer/model/space_matches.h"

#include <algorithm>
#include <string>
#include <vector>

#include "tools/analyzer/model/pattern_matches.h"

namespace startrail {

absl::Status CheckSpace(const Program& program, Space space, const SpaceRule& rule) {
  const auto is_inside = [&](const auto& entry) { return rule.Contains(space, entry.second); };
  if (space == Space::kWhole || std::ranges::any_of(program.classes(), is_inside)) {
    return absl::OkStatus();
  }
  return absl::NotFoundError("--space " + SpaceName(space) + " matches no class of the trace");
}

absl::Status CheckLibrary(const Program& program, const SpaceRule& rule) {
  std::vector<std::string> globs;
  globs.reserve(rule.library_prefixes.size());
  for (const std::string& prefix : rule.library_prefixes) globs.push_back(prefix + "*");
  PatternMatches prefixes("--library", "class", globs, GlobMode::kExact);
  for (const auto& [id, info] : program.classes()) prefixes.Matches({info.name});
  return prefixes.Check();
}

}  // namespace startrail
