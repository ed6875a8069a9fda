#include "tools/walk/place.h"

#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/units.h"
#include "tools/analyzer/model/throws.h"

namespace startrail {
namespace {

constexpr std::string_view kThreadPrefix = "thread:";

// Takes it off the end, with the mark before it.
std::optional<uint64_t> TakeNumber(std::string_view& text, char mark) {
  const size_t at = text.rfind(mark);
  const std::optional<uint64_t> number =
      at == std::string_view::npos ? std::nullopt : ParseWholeNumber(text.substr(at + 1));
  if (number) text = text.substr(0, at);
  return number;
}

}  // namespace

absl::StatusOr<Place> ParsePlace(std::string_view text) {
  const std::string whole(absl::StripAsciiWhitespace(std::string(text)));
  std::string_view rest = whole;
  if (rest == "end") return Place();
  if (const auto time = ParseDuration(rest, BareTime::kRefused))
    return Place{Place::kTime, "", *time};
  Place place{.kind = Place::kCall, .bytecodes = TakeNumber(rest, '+').value_or(0)};
  if (constexpr std::string_view kLast = "#last"; rest.ends_with(kLast)) {
    place.number = Place::kLast;
    rest.remove_suffix(kLast.size());
  } else {
    place.number = TakeNumber(rest, '#').value_or(1);
  }
  if (rest.starts_with(kThrowPrefix) || rest.starts_with(kThreadPrefix)) {
    place.kind = rest.starts_with(kThrowPrefix) ? Place::kThrow : Place::kThreadStart;
    rest.remove_prefix(rest.find(':') + 1);
  } else if (const std::optional<uint64_t> line = TakeNumber(rest, ':')) {
    place.kind = Place::kLine;
    place.line = *line;
  }
  place.name = rest;
  if (rest.empty() || place.number == 0 || rest.find('#') != std::string_view::npos ||
      ParseWholeNumber(rest).has_value() != (place.kind == Place::kThreadStart)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "'", whole,
        "' is no place; write a call such as a.B.parse#1 or a.B.parse#last, a throw such as "
        "throw:a.Fault#2, a line such as B.java:42#7, a time such as 1.5s, or end"));
  }
  return place;
}

}  // namespace startrail
