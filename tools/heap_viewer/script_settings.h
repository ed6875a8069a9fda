// What the command line says about running scripts.
#pragma once

#include <cstdint>
#include <string>

namespace startrail::viewer {

struct ScriptSettings {
  std::string python;          // empty for $STARTRAIL_PYTHON, or else python3
  uint64_t limit_seconds = 5;  // for one event; 0 for no limit
};

}  // namespace startrail::viewer
