#include "spec/presets.h"

#include <array>

#include "spec/glob.h"

namespace startrail {
namespace {

constexpr std::array kPresets{
#include "spec/preset_entries.inc"
};

}  // namespace

std::string_view Preset::Summary() const {
  const std::string_view line = text.substr(0, text.find('\n'));
  return line.substr(line.find_first_not_of("# "));
}

std::span<const Preset> Presets() { return kPresets; }

const Preset* FindPreset(std::string_view name) {
  for (const Preset& preset : kPresets) {
    if (SameIgnoringCase(preset.name, name)) return &preset;
  }
  return nullptr;
}

}  // namespace startrail
