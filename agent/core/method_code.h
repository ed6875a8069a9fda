// What the agent remembers of a method's code, to make sense of a location that the JVM reports.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "proto/flow.h"

namespace startrail {

struct Position {
  uint16_t loaded_offset = 0;  // in the code that the JVM has
  uint16_t offset = 0;         // in the original
  // The path that ends here, if a frame that stands here has not recorded it yet; else 0.
  Token token = 0;
  // Identifies the class that the instruction allocates; see AllocationKey.
  uint32_t allocates = 0;
};

struct MethodCode {
  uint32_t loaded_length = 0;
  std::vector<Position> positions;  // by offset; at least where a frame can call or throw

  const Position* Find(int64_t loaded_offset) const {
    const auto found =
        std::ranges::lower_bound(positions, loaded_offset, {}, &Position::loaded_offset);
    return found != positions.end() && found->loaded_offset == loaded_offset ? &*found : nullptr;
  }
};

}  // namespace startrail
