// The rows of `print --lines`: one for each source line, as it ran.
#pragma once

#include <cstdint>
#include <optional>
#include <ostream>
#include <string>

#include "tools/analyzer/model/space.h"
#include "tools/analyzer/seek/cursor.h"
#include "tools/sources/source_lines.h"

namespace startrail {

struct LineListing {
  // With neither `before` nor `after`, a call gives its own lines, and any other place those
  // before.
  void Write(Cursor cursor, SourceLines& sources, std::ostream& out) const;

  std::optional<uint64_t> before;
  std::optional<uint64_t> after;
  std::optional<uint64_t> limit;
  std::string format;
  SpaceRule spaces;
  bool with_library = false;
};

}  // namespace startrail
