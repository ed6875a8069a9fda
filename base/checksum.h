// The 64-bit XXH3 checksum, of bytes that come at once or in pieces.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

struct XXH3_state_s;

namespace startrail {

uint64_t ChecksumOf(std::string_view bytes);

class Checksum {
 public:
  Checksum();

  void Add(std::string_view bytes);
  // The checksum of what was added since the last call.
  uint64_t Take();

 private:
  std::unique_ptr<XXH3_state_s, void (*)(XXH3_state_s*)> state_;
};

}  // namespace startrail
