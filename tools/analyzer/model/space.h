// Divides a program into its application and its library.
#pragma once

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
  std::vector<std::string> library_prefixes;

  bool Contains(Space space, const ClassInfo& info) const {
    if (space == Space::kWhole) return true;
    bool library = info.library;
    for (const std::string& prefix : library_prefixes) library |= info.name.starts_with(prefix);
    return library == (space == Space::kLib);
  }
};

}  // namespace startrail
