// A model of a processor's data caches. Each level is set-associative, drops the line that was used
// longest ago, and is asked only after a miss in the one before.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace startrail {

struct CacheShape {
  uint64_t bytes = 0;
  uint64_t ways = 0;
  uint64_t line_bytes = 0;

  // Reads SIZE:WAYS:LINE, as in 32k:8:64.
  static absl::StatusOr<CacheShape> Parse(std::string_view text);
  std::string Describe() const;
};

class CacheLevels {
 public:
  static constexpr size_t kMostLevels = 4;

  explicit CacheLevels(const std::vector<CacheShape>& shapes);

  // Gives the number of levels that missed.
  size_t Access(uint64_t address) {
    size_t missed = 0;
    while (missed < levels_.size() && !levels_[missed].Access(address)) ++missed;
    return missed;
  }
  uint64_t shortest_line() const { return shortest_line_; }

 private:
  struct Level {
    bool Access(uint64_t address) {
      const uint64_t line = (address >> line_bits) + 1;
      const uint64_t set = (sets & (sets - 1)) == 0 ? line & (sets - 1) : line % sets;
      uint64_t* const first = &lines[set * ways];
      uint64_t moved = line;
      for (uint64_t* way = first; way != first + ways; ++way) {
        std::swap(*way, moved);
        if (moved == line) return true;
      }
      return false;
    }

    int line_bits;
    uint64_t sets;
    uint64_t ways;
    std::vector<uint64_t> lines;  // of each set, the latest first; 0 is none
  };

  std::vector<Level> levels_;
  uint64_t shortest_line_ = UINT64_MAX;
};

}  // namespace startrail
