// A set of methods, given by globs. Classes are named as in Java: a.b.C$D.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "spec/lexer.h"

namespace startrail {

struct MethodPattern {
  std::string class_glob;
  std::string method_glob = "*";

  bool IsWholeClass() const { return method_glob == "*"; }
  // As a spec writes it.
  std::string Literal() const;
  bool operator==(const MethodPattern&) const = default;
};

struct MethodSet {
  std::vector<MethodPattern> patterns;

  // Takes CLASS.NAME or CLASS::NAME.
  absl::Status Add(const SpecToken& name);

  bool empty() const { return patterns.empty(); }
  bool Matches(std::string_view class_name, std::string_view method_name) const;
  // False if no method of the class can match.
  bool MayMatchClass(std::string_view class_name) const;
  // True if every method of the class matches, whatever its name.
  bool MatchesWholeClass(std::string_view class_name) const;
};

}  // namespace startrail
