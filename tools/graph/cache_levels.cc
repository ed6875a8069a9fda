#include "tools/graph/cache_levels.h"

#include <bit>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/units.h"

namespace startrail {
namespace {

constexpr uint64_t kMostLines = uint64_t{1} << 24;
constexpr uint64_t kMostWays = 1024;
constexpr uint64_t kShortestLine = 8;

}  // namespace

absl::StatusOr<CacheShape> CacheShape::Parse(std::string_view text) {
  const std::string given(text);
  const auto refuse = [&](const char* why) {
    return absl::InvalidArgumentError(absl::StrCat("--cache ", given, ": ", why));
  };
  std::vector<uint64_t> numbers;
  for (const absl::string_view part : absl::StrSplit(given, ':'))
    numbers.push_back(ParseSize(std::string(absl::StripAsciiWhitespace(part))).value_or(0));
  if (numbers.size() != 3 || std::ranges::count(numbers, 0) != 0)
    return refuse("expected a size, the ways and the bytes of a line, such as 32k:8:64");
  const CacheShape shape{numbers[0], numbers[1], numbers[2]};
  if (!std::has_single_bit(shape.line_bytes) || shape.line_bytes < kShortestLine)
    return refuse("a line's bytes must be a power of two, from 8");
  const uint64_t lines = shape.bytes / shape.line_bytes;
  if (lines > kMostLines || shape.ways > kMostWays)
    return refuse("a level has at most 16,777,216 lines and 1,024 ways");
  if (shape.bytes % shape.line_bytes != 0 || lines % shape.ways != 0)
    return refuse("the size must be a multiple of the ways times a line's bytes");
  return shape;
}

std::string CacheShape::Describe() const {
  return absl::StrCat(WithSeparators(bytes), " bytes in ", ways, ways == 1 ? " way" : " ways",
                      " of ", line_bytes, "-byte lines");
}

CacheLevels::CacheLevels(const std::vector<CacheShape>& shapes) {
  for (const auto& [bytes, ways, line_bytes] : shapes) {
    levels_.push_back({std::countr_zero(line_bytes), bytes / line_bytes / ways, ways,
                       std::vector<uint64_t>(bytes / line_bytes)});
    shortest_line_ = std::min(shortest_line_, line_bytes);
  }
}

}  // namespace startrail
