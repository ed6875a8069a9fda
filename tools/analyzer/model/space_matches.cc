#include "tools/analyzer/model/space_matches.h"

#include <algorithm>
#include <string>
#include <vector>

#include "tools/analyzer/model/pattern_matches.h"

namespace startrail {

namespace {

absl::Status CheckPrefixes(const char* option, std::vector<std::string> prefixes,
                           const Program& program) {
  for (std::string& prefix : prefixes) prefix += '*';
  PatternMatches matches(option, "class", prefixes, GlobMode::kExact);
  for (const auto& [id, info] : program.classes()) matches.Matches({info.name});
  return matches.Check();
}

}  // namespace

absl::Status CheckSpace(const Program& program, Space space, const SpaceRule& rule) {
  const auto is_inside = [&](const auto& entry) { return rule.Contains(space, entry.second); };
  absl::Status status = CheckPrefixes("--app", rule.app_prefixes, program);
  if (space != Space::kWhole && std::ranges::none_of(program.classes(), is_inside)) {
    status.Update(
        absl::NotFoundError("--space " + SpaceName(space) + " matches no class of the trace"));
  }
  return status;
}

absl::Status CheckLibrary(const Program& program, const SpaceRule& rule) {
  return CheckPrefixes("--library", rule.library_prefixes, program);
}

}  // namespace startrail
