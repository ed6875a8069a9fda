#include "base/units.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"

namespace startrail {
namespace {

struct ScaledUnit {
  std::string_view name;
  uint64_t scale;
};

constexpr ScaledUnit kCountUnits[] = {
    {"", 1}, {"k", 1'000}, {"m", 1'000'000}, {"g", 1'000'000'000}};
constexpr ScaledUnit kSizeUnits[] = {
    {"", 1}, {"k", 1ULL << 10}, {"m", 1ULL << 20}, {"g", 1ULL << 30}, {"t", 1ULL << 40}};
constexpr ScaledUnit kTimeUnits[] = {{"h", 3'600'000'000'000},
                                     {"min", 60'000'000'000},
                                     {"m", 60'000'000'000},
                                     {"s", 1'000'000'000},
                                     {"ms", 1'000'000},
                                     {"us", 1'000},
                                     {"ns", 1}};

// In lower case. A separator stands before exactly three digits, so that 2,5 is not read as 25.
std::string WithoutSeparators(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    const size_t end = std::min(text.find_first_not_of("0123456789", i + 1), text.size());
    const bool separates =
        i != 0 && end == i + 4 && std::string_view(",_ ").find(text[i]) != text.npos;
    if (!separates) plain += absl::ascii_tolower(text[i]);
  }
  return plain;
}

// Takes a number and its unit off the front. Gives their product, or else NaN.
double TakeQuantity(std::string& text, std::span<const ScaledUnit> units) {
  text.erase(0, text.find_first_not_of(" \t+"));
  double number = NAN;
  text.erase(0, std::from_chars(text.data(), text.data() + text.size(), number).ptr - text.data());
  std::string name = text.substr(0, text.find_first_of("0123456789."));
  text.erase(0, name.size());
  absl::StripAsciiWhitespace(&name);
  const auto unit = std::ranges::find(units, name, &ScaledUnit::name);
  return unit != units.end() && number >= 0 ? number * static_cast<double>(unit->scale) : NAN;
}

std::optional<uint64_t> NearestWhole(double number) {
  return number < 0x1p63 ? std::optional<uint64_t>(std::llround(number)) : std::nullopt;
}

}  // namespace

std::optional<uint64_t> ParseWholeNumber(std::string_view text) {
  std::string rest = WithoutSeparators(text);
  const double number = TakeQuantity(rest, kCountUnits);
  // 1.1m is a whole number, though its double is not.
  return rest.empty() && std::abs(number - std::round(number)) <= 1e-6 ? NearestWhole(number)
                                                                       : std::nullopt;
}

std::optional<uint64_t> ParseSize(std::string_view text) {
  std::string rest = WithoutSeparators(text);
  absl::StripTrailingAsciiWhitespace(&rest);
  if (rest.ends_with('b')) rest.resize(rest.size() - (rest.ends_with("ib") ? 2 : 1));
  const double bytes = TakeQuantity(rest, kSizeUnits);
  return rest.empty() ? NearestWhole(bytes) : std::nullopt;
}

std::optional<uint64_t> ParseDuration(std::string_view text, BareTime bare) {
  std::string rest = WithoutSeparators(text);
  // In 1h30, the 30 would hardly mean seconds.
  const bool has_unit = rest.find_first_of("hms") != rest.npos;
  if (!has_unit && (bare == BareTime::kSeconds || rest == "0")) rest += 's';
  double nanos = TakeQuantity(rest, kTimeUnits);
  while (!rest.empty() && !std::isnan(nanos)) nanos += TakeQuantity(rest, kTimeUnits);
  return NearestWhole(nanos);
}

std::string ExactDuration(uint64_t nanos) {
  const ScaledUnit& unit = *std::ranges::find_if(
      kTimeUnits, [&](const ScaledUnit& each) { return nanos % each.scale == 0; });
  return std::to_string(nanos / unit.scale).append(unit.name);
}

std::string ReadableDuration(uint64_t nanos) {
  const auto real = static_cast<double>(nanos);
  if (real >= 1e9) return absl::StrFormat("%.2f s", real / 1e9);
  if (real >= 1e6) return absl::StrFormat("%.2f ms", real / 1e6);
  return absl::StrFormat("%.2f us", real / 1e3);
}

std::string WithSeparators(uint64_t number) {
  std::string digits = std::to_string(number);
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string ReadableShare(std::optional<double> share) {
  return share ? absl::StrFormat("%.1f%%", *share * 100) : "-";
}

std::string Rounded(double value) {
  const bool tiny = value != 0 && std::abs(value) < 0.01;
  return tiny ? absl::StrFormat("%.2g", value) : absl::StrFormat("%.2f", value);
}

}  // namespace startrail
