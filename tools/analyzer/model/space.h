// Divides a program into its application and its library.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tools/analyzer/model/program.h"

namespace startrail {

enum class Space : uint8_t { kWhole, kApp, kLib };

inline constexpr std::array<Space, 3> kSpaces = {Space::kWhole, Space::kApp, Space::kLib};

inline std::string SpaceName(Space space) {
  if (space == Space::kWhole) return "whole";
  return space == Space::kApp ? "app" : "lib";
}

inline std::vector<Space> SpacesOf(std::optional<Space> only) {
  return only ? std::vector{*only} : std::vector(kSpaces.begin(), kSpaces.end());
}

struct SpaceRule {
  // Classes whose names start with one of these are in the library, like those of the JDK.
  std::vector<std::string> library_prefixes = {};
  // If there are any, all other classes are in the library, and so are hidden ones, as ever.
  std::vector<std::string> app_prefixes = {};

  bool Contains(Space space, const ClassInfo& info) const {
    if (space == Space::kWhole) return true;
    const auto starts = [&](const std::string& prefix) { return info.name.starts_with(prefix); };
    const bool library = app_prefixes.empty()
                             ? info.library
                             : info.hidden || std::ranges::none_of(app_prefixes, starts);
    return (library || std::ranges::any_of(library_prefixes, starts)) == (space == Space::kLib);
  }

  // These two are for a trace that has been read whole. The first fails if the space has no class,
  // or a prefix of the application starts no class's name.
  absl::Status CheckSpace(const Program& program, Space space) const;
  // Fails if a prefix starts no class's name. That is worth a message, but no exit code: it empties
  // no result, and one list of libraries may serve many programs.
  absl::Status CheckLibrary(const Program& program) const;
};

// A prefix may also be written as org/apache/ or org.apache.*, if it passes through here.
SpaceRule WithPlainPrefixes(SpaceRule rule);

}  // namespace startrail
