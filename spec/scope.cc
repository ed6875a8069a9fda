#include "spec/scope.h"

#include "spec/glob.h"

namespace startrail {

bool Scope::MayCoverClass(std::string_view class_name) const {
  return (include.methods.empty() || include.methods.MayMatchClass(class_name)) &&
         !exclude.methods.MatchesWholeClass(class_name);
}

bool Scope::CoversMethod(std::string_view class_name, std::string_view method_name) const {
  return (include.methods.empty() || include.methods.Matches(class_name, method_name)) &&
         !exclude.methods.Matches(class_name, method_name);
}

bool Scope::CoversThread(std::string_view thread_name) const {
  const auto matches = [&](auto& globs) {
    return AnyMatches(globs, thread_name, GlobMode::kExact);
  };
  return (include.thread_globs.empty() || matches(include.thread_globs)) &&
         !matches(exclude.thread_globs);
}

}  // namespace startrail
