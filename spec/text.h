// Reads a text file however an editor saved it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace startrail {

inline constexpr size_t kMaxSpecBytes = size_t{1} << 20;

// The status is NotFound if nothing is there. Its message is the bare cause.
absl::StatusOr<std::string> ReadSpecFile(const std::string& path);

// Turns UTF-8, UTF-16, UTF-32 or Latin-1 into UTF-8 with \n line ends. Byte-order marks and other
// invisible characters go, and typographic spaces and quotes become plain ones.
std::string DecodeText(std::string_view bytes);

inline bool IsUtf8Continuation(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0) == 0x80;
}

}  // namespace startrail
