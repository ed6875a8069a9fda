// Numbers as people like to read them.
#pragma once

#include <cstdint>
#include <string>

namespace startrail {

// 1,234,567
inline std::string WithSeparators(uint64_t number) {
  std::string digits = std::to_string(number);
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

}  // namespace startrail
