#include "tools/analyzer/pipeline/option.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "spec/diagnostics.h"

namespace startrail {
namespace {

constexpr double kMaxNumber = 1e18;

std::optional<double> Scale(OperationOption::Kind kind, const std::string& suffix) {
  using Scales = std::map<std::string, double>;
  static const Scales counts = {{"", 1}, {"k", 1e3}, {"m", 1e6}, {"g", 1e9}};
  static const Scales bytes = {{"", 1},         {"b", 1},       {"k", 0x1p10},  {"kb", 0x1p10},
                               {"kib", 0x1p10}, {"m", 0x1p20},  {"mb", 0x1p20}, {"mib", 0x1p20},
                               {"g", 0x1p30},   {"gb", 0x1p30}, {"gib", 0x1p30}};
  static const Scales seconds = {{"", 1}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}, {"min", 60}};
  const Scales& scales = kind == OperationOption::kCount   ? counts
                         : kind == OperationOption::kBytes ? bytes
                                                           : seconds;
  const auto found = scales.find(suffix);
  return found == scales.end() ? std::nullopt : std::optional(found->second);
}

// A separator stands before exactly three digits, so that 2,5 is not read as 25.
std::string WithoutSeparators(std::string_view text) {
  std::string digits;
  for (size_t i = 0; i < text.size(); ++i) {
    const size_t end = std::min(text.find_first_not_of("0123456789", i + 1), text.size());
    const bool separates =
        i != 0 && end == i + 4 && std::string_view(",_ ").find(text[i]) != text.npos;
    if (!separates) digits += text[i];
  }
  return digits;
}

std::optional<double> ParseNumber(OperationOption::Kind kind, std::string_view text) {
  const size_t end = text.find_last_of("0123456789") + 1;
  std::string suffix = absl::AsciiStrToLower(std::string(text.substr(end)));
  absl::StripAsciiWhitespace(&suffix);
  const std::optional<double> scale = Scale(kind, suffix);
  double number = 0;
  if (!scale || !absl::SimpleAtod(WithoutSeparators(text.substr(0, end)), &number)) return {};
  number *= *scale;
  if (!(number > 0 && number <= kMaxNumber)) return {};
  if (kind == OperationOption::kSeconds) return number;
  // 1.1m is a whole number, though its double is not.
  const double whole = std::round(number);
  if (whole == 0 || (kind == OperationOption::kCount && std::abs(number - whole) > 1e-6)) return {};
  return whole;
}

}  // namespace

absl::Status OperationOption::Set(std::string_view text) {
  std::string given(text);
  std::string expected;
  if (kind == kChoice) {
    given = absl::AsciiStrToLower(absl::StripAsciiWhitespace(given));
    if (std::ranges::find(choices, given) == choices.end()) {
      expected = "one of " + absl::StrJoin(choices, ", ");
    }
  } else if (kind != kText && !ParseNumber(kind, text)) {
    expected = kind == kSeconds ? "a time, such as 2.5s or 400ms"
               : kind == kBytes ? "a size, such as 4096 or 64m"
                                : "a whole number from 1 up, such as 1000 or 10m";
  }
  if (!expected.empty()) return absl::InvalidArgumentError(Quote(text) + " is not " + expected);
  value = std::move(given);
  return absl::OkStatus();
}

double OperationOption::number() const { return ParseNumber(kind, value).value_or(0); }

const OperationOption& FindOption(const std::vector<OperationOption>& options,
                                  std::string_view name) {
  return options.at(std::ranges::find(options, name, &OperationOption::name) - options.begin());
}

}  // namespace startrail
