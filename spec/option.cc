#include "spec/option.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/units.h"
#include "spec/diagnostics.h"
#include "spec/lexer.h"

namespace startrail {
namespace {

// A time is in nanoseconds.
std::optional<uint64_t> AmountOf(OperationOption::Kind kind, std::string_view text) {
  if (kind == OperationOption::kSeconds) return ParseDuration(text, BareTime::kSeconds);
  return kind == OperationOption::kBytes ? ParseSize(text) : ParseWholeNumber(text);
}

// Empty if the text is of the option's kind.
std::string WhatIsWrong(const OperationOption& option, const std::string& text) {
  using enum OperationOption::Kind;
  const auto unless = [&](bool fits, const std::string& expected) {
    return fits ? "" : Quote(text) + " is not " + expected;
  };
  const std::optional<uint64_t> amount = AmountOf(option.kind, text);
  switch (option.kind) {
    case kChoice:
      return unless(std::ranges::count(option.choices, text) != 0,
                    "one of " + absl::StrJoin(option.choices, ", "));
    case kCount:
      return unless(amount > 0U, "a whole number from 1 up, such as 1000 or 10m");
    case kBytes:
      return unless(amount > 0U, "a size, such as 4096 or 64m");
    case kSeconds:
      return unless(amount > 0U, "a time, such as 2.5s or 400ms");
    case kNumber:
      return unless(amount.has_value(), "a whole number from 0 up");
    case kSwitch:
      return ParseBool(text).has_value() ? "" : NotABool(text);
    default:
      return "";
  }
}

}  // namespace

absl::Status OperationOption::Set(std::string_view text) {
  std::string given(text);
  if (!choices.empty()) given = absl::AsciiStrToLower(absl::StripAsciiWhitespace(given));
  if (const std::string wrong = WhatIsWrong(*this, given); !wrong.empty()) {
    return absl::InvalidArgumentError(wrong);
  }
  value = std::move(given);
  if (auto* flag = std::get_if<bool*>(&variable)) **flag = ParseBool(value) == true;
  if (auto* count = std::get_if<uint64_t*>(&variable)) **count = AmountOf(kind, value).value_or(0);
  if (auto* word = std::get_if<std::string*>(&variable)) **word = value;
  if (auto* list = std::get_if<std::vector<std::string>*>(&variable))
    **list = absl::StrSplit(value, ',');
  return absl::OkStatus();
}

double OperationOption::number() const {
  return static_cast<double>(AmountOf(kind, value).value_or(0)) / (kind == kSeconds ? 1e9 : 1);
}

const OperationOption& FindOption(const std::vector<OperationOption>& options,
                                  std::string_view name) {
  return options.at(std::ranges::find(options, name, &OperationOption::name) - options.begin());
}

}  // namespace startrail
