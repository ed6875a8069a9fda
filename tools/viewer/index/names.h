// What the page calls things. Every name is valid UTF-8 without control characters, and short.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "tools/analyzer/model/program.h"

namespace startrail::viewer {

// Escaped as for a terminal. A long name is cut, and ends in a hash that keeps it distinct.
std::string DisplayName(std::string_view raw);

// From JDK 21 on, all lambdas of a class have one name. These add what each calls, as in
// C$$Lambda{lambda$main$0} and C$$Lambda{String::length}, which is the same in every run.
std::string MethodName(const Program& program, MethodId method);
std::string ClassName(const Program& program, ClassId id);
// Takes that out again.
std::string WithoutLambdaTarget(std::string name);
std::string PackageOf(std::string_view class_name);

// A site is a method and, if the trace tells, an offset in it, as one number.
inline constexpr int kSiteOffsetBits = 17;

constexpr uint64_t PackSite(MethodId method, std::optional<uint16_t> offset) {
  return static_cast<uint64_t>(method) << kSiteOffsetBits | (offset ? *offset + 1U : 0U);
}
constexpr MethodId MethodOfSite(uint64_t site) { return MethodId{site >> kSiteOffsetBits}; }

// a.b.C.name(I)V@12
std::string SiteName(const Program& program, uint64_t site);

}  // namespace startrail::viewer
