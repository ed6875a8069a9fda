// The --space and --library arguments.
#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "tools/analyzer/model/space.h"
#include "tools/command/command.h"

namespace startrail {

class SpaceArguments {
 public:
  void Declare(Arguments& arguments) {
    arguments.AddChoice("--space", space_, {"whole", "app", "lib"},
                        "Only the whole program, the application or the library");
    DeclareLibrary(arguments);
  }
  void DeclareLibrary(Arguments& arguments) {
    arguments.Add("--library", rule_.library_prefixes,
                  "Count classes whose names start with this as library; may be repeated");
  }

  std::optional<Space> space() const {
    for (const Space space : kSpaces) {
      if (SpaceName(space) == space_) return space;
    }
    return std::nullopt;
  }

  // Takes org/apache/ and org.apache.* for org.apache. too.
  SpaceRule rule() const {
    SpaceRule rule = rule_;
    for (std::string& prefix : rule.library_prefixes) {
      std::ranges::replace(prefix, '/', '.');
      if (prefix.ends_with('*')) prefix.pop_back();
    }
    return rule;
  }

 private:
  std::string space_;
  SpaceRule rule_;
};

}  // namespace startrail
