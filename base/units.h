// Numbers, sizes and times as people write and read them. A number may be written as 1500000,
// 1,500,000, 1_500_000 or 1.5e6, and a unit in any letter case.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace startrail {

// A whole number. k, m and g are powers of 1,000.
std::optional<uint64_t> ParseWholeNumber(std::string_view text);
// Bytes. k, m, g and t are powers of 1,024, and may be kB or KiB and so on.
std::optional<uint64_t> ParseSize(std::string_view text);

// What a time without a unit is, other than 0.
enum class BareTime : bool { kRefused, kSeconds };
// Nanoseconds. The units are ns, us, ms, s, m or min, and h, and several add up, as in 1h30m.
std::optional<uint64_t> ParseDuration(std::string_view text, BareTime bare);

// In the largest unit that leaves a whole number, as in 90s.
std::string ExactDuration(uint64_t nanos);
// 1.23 ms
std::string ReadableDuration(uint64_t nanos);
// 1,234,567
std::string WithSeparators(uint64_t number);
// 12.3%, or a dash.
std::string ReadableShare(std::optional<double> share);
// With two decimals, or more where it would otherwise look like zero.
std::string Rounded(double value);

}  // namespace startrail
