#include "tools/analyzer/model/space.h"

#include "tools/analyzer/model/pattern_matches.h"

namespace startrail {

namespace {

absl::Status CheckPrefixes(const char* option, std::vector<std::string> prefixes,
                           const Program& program) {
  for (std::string& prefix : prefixes) prefix += '*';
  return CheckClasses({option, "class", prefixes, GlobMode::kExact}, program);
}

}  // namespace

absl::Status SpaceRule::CheckSpace(const Program& program, Space space) const {
  const auto is_inside = [&](const ClassInfo& info) { return Contains(space, info); };
  absl::Status status = CheckPrefixes("--app", app_prefixes, program);
  if (space != Space::kWhole && !program.AnyClass(is_inside)) {
    status.Update(
        absl::NotFoundError("--space " + SpaceName(space) + " matches no class of the trace"));
  }
  return status;
}

absl::Status SpaceRule::CheckLibrary(const Program& program) const {
  return CheckPrefixes("--library", library_prefixes, program);
}

SpaceRule WithPlainPrefixes(SpaceRule rule) {
  for (std::vector<std::string>* prefixes : {&rule.library_prefixes, &rule.app_prefixes}) {
    for (std::string& prefix : *prefixes) {
      std::ranges::replace(prefix, '/', '.');
      if (prefix.ends_with('*')) prefix.pop_back();
    }
  }
  return rule;
}

}  // namespace startrail
