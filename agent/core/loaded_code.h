// What the agent remembers of a method's code, to make sense of a location that the JVM reports.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "proto/flow/flow.h"

namespace startrail {

struct Position {
  uint16_t loaded_offset = 0;  // in the code that the JVM has
  uint16_t offset = 0;         // in the original
  // The path that ends here, if a frame that stands here has not recorded it yet; else 0.
  Token token = 0;
  // Identifies the class that the instruction allocates; see AllocationKey.
  uint32_t allocates = 0;
  bool returns = false;  // a frame that stands here has recorded its exit
};

enum class NodeEnd : uint8_t { kOther, kReturn, kImplyingCall };

struct LoadedCode {
  uint32_t loaded_length = 0;
  std::vector<Position> positions;  // by offset; at least where a frame can call or throw
  // These three are for a frame that is ended from outside.
  Token first_token = 0;
  std::optional<uint32_t> entered_at =
      std::nullopt;  // the loaded offset after an entry's own token
  std::vector<NodeEnd> node_ends = {};

  NodeEnd EndOf(Token token) const {
    return token - first_token < node_ends.size() ? node_ends[token - first_token]
                                                  : NodeEnd::kOther;
  }
  const Position* Find(int64_t loaded_offset) const {
    const auto found =
        std::ranges::lower_bound(positions, loaded_offset, {}, &Position::loaded_offset);
    return found != positions.end() && found->loaded_offset == loaded_offset ? &*found : nullptr;
  }
};

}  // namespace startrail
