// The arguments that choose a part of a run alike everywhere: its space, threads and callers.
#pragma once

#include <optional>
#include <string>

#include "tools/analyzer/operations/record_filter.h"
#include "tools/command/command.h"

namespace startrail {

class SpaceArguments {
 public:
  void Declare(Arguments& arguments) {
    arguments.AddChoice("--space", space_, {"whole", "app", "lib"},
                        "Only the whole program, the application or the library");
    DeclareRule(arguments);
  }
  void DeclareRule(Arguments& arguments) {
    arguments.Add("--app", rule_.app_prefixes,
                  "Count only classes whose names start with this as application; may be repeated");
    arguments.Add("--library", rule_.library_prefixes,
                  "Count classes whose names start with this as library; may be repeated");
  }

  std::optional<Space> given() const {
    for (const Space space : kSpaces) {
      if (SpaceName(space) == space_) return space;
    }
    return std::nullopt;
  }
  Space space() const { return given().value_or(Space::kWhole); }
  SpaceRule rule() const { return WithPlainPrefixes(rule_); }
  PrintFilter filter(PrintFilter others = {}) const {
    others.space = space();
    others.rule = rule();
    return others;
  }

 private:
  std::string space_;
  SpaceRule rule_;
};

inline void DeclarePart(Arguments& arguments, RunPart& part) {
  arguments.Add("--thread", part.threads,
                "Only the threads that ever have this name, or this id; a glob, may be repeated");
  arguments.Add("--under", part.under,
                "Only what runs while this method is on the stack, as name, a.b.C.name or "
                "a.b.C.name(I)V; a glob, may be repeated");
  arguments.Add("--at", part.at,
                "Only the call at this place, such as a.B.parse#1000, with all that it calls");
}

}  // namespace startrail
