// The spec files of spec/presets/, built into the binary.
#pragma once

#include <span>
#include <string_view>

namespace startrail {

struct Preset {
  std::string_view name;
  std::string_view text;

  // The comment on the first line.
  std::string_view Summary() const;
};

// In alphabetical order.
std::span<const Preset> Presets();

// Ignores letter case. Null if there is none.
const Preset* FindPreset(std::string_view name);

}  // namespace startrail
