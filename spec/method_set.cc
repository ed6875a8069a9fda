#include "spec/method_set.h"

#include <algorithm>

#include "spec/glob.h"

namespace startrail {
namespace {

bool ClassMatches(const MethodPattern& pattern, std::string_view class_name) {
  return GlobMatches(pattern.class_glob, class_name, GlobMode::kClassName);
}

}  // namespace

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
