// A place in a trace, on every time axis at once.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace startrail::viewer {

// A step is one flow word or one event record, in the order of the file.
enum Axis : uint8_t { kSteps, kBytecodes, kCalls, kBytes, kClock };

inline constexpr std::array<std::string_view, 5> kAxisNames = {"steps", "bytecodes", "calls",
                                                               "bytes", "clock"};

using TracePosition = std::array<uint64_t, kAxisNames.size()>;

struct Range {
  TracePosition begin{};
  TracePosition end{};

  uint64_t steps() const { return end[kSteps] - begin[kSteps]; }
};

}  // namespace startrail::viewer
