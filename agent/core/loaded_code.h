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
  bool returns = false;    // a frame that stands here has recorded its exit
  uint16_t call_node = 0;  // the last that a frame in this call has recorded; 0 if it is not known
};

struct NodeTraits {
  bool enters : 1 = false;
  bool returns : 1 = false;
  bool calls : 1 = false;
  bool implies : 1 = false;
  uint16_t offset = 0;
  Selector selector = 0;  // as in FlowNode
};

struct LoadedCode {
  uint32_t loaded_length = 0;
  std::vector<Position> positions;  // by offset; at least where a frame can call or throw
  // These three are for a frame that is ended from outside, or joins the flow late.
  Token first_token = 0;
  std::optional<uint32_t> entered_at =
      std::nullopt;  // the loaded offset after an entry's own token
  std::vector<NodeTraits> nodes = {};

  bool Has(Token token) const { return token - first_token < nodes.size(); }
  NodeTraits TraitsOf(Token token) const {
    return Has(token) ? nodes[token - first_token] : NodeTraits();
  }
  const Position* Find(int64_t loaded_offset) const {
    const auto found =
        std::ranges::lower_bound(positions, loaded_offset, {}, &Position::loaded_offset);
    return found != positions.end() && found->loaded_offset == loaded_offset ? &*found : nullptr;
  }
};

}  // namespace startrail
