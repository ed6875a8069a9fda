#include "spec/method_set.h"

#include <algorithm>

#include "spec/glob.h"

namespace startrail {
namespace {

bool ClassMatches(const MethodPattern& pattern, std::string_view class_name) {
  return GlobMatches(pattern.class_glob, class_name, GlobMode::kClassName);
}

}  // namespace

std::string MethodPattern::Literal() const {
  const bool plain =
      method_glob.find('.') == std::string::npos && class_glob.find("::") == std::string::npos;
  return StringLiteral(class_glob + (plain ? "." : "::") + method_glob);
}

absl::Status MethodSet::Add(const SpecToken& name) {
  const std::string& text = name.text;
  if (text.find('(') != std::string::npos) {
    return name.location.Error("a method is named without its parameters, as in " +
                               Quote(text.substr(0, text.find('('))));
  }
  const size_t colons = text.rfind("::");
  const size_t class_end = colons != std::string::npos ? colons : text.rfind('.');
  const size_t method_start = class_end + (colons != std::string::npos ? 2 : 1);
  if (class_end == std::string::npos) {
    return name.location.Error("a method needs its class; for any class, write " +
                               Quote("*." + text));
  }
  if (class_end == 0 || method_start == text.size()) return name.Unexpected("CLASS.METHOD");
  patterns.push_back({text.substr(0, class_end), text.substr(method_start)});
  return absl::OkStatus();
}

bool MethodSet::Matches(std::string_view class_name, std::string_view method_name) const {
  return std::ranges::any_of(patterns, [&](const MethodPattern& pattern) {
    return ClassMatches(pattern, class_name) &&
           GlobMatches(pattern.method_glob, method_name, GlobMode::kExact);
  });
}

bool MethodSet::MayMatchClass(std::string_view class_name) const {
  return std::ranges::any_of(
      patterns, [&](const MethodPattern& pattern) { return ClassMatches(pattern, class_name); });
}

bool MethodSet::MatchesWholeClass(std::string_view class_name) const {
  return std::ranges::any_of(patterns, [&](const MethodPattern& pattern) {
    return pattern.IsWholeClass() && ClassMatches(pattern, class_name);
  });
}

}  // namespace startrail
