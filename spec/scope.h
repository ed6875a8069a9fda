// The code and threads that a spec covers. Classes are named as in Java: a.b.C$D.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "spec/method_set.h"

namespace startrail {

// Something is covered if it is included and not excluded. With no include, everything is included.
struct Scope {
  struct Rules {
    MethodSet methods;
    std::vector<std::string> thread_globs;
  };

  Rules include;
  Rules exclude;

  // False if no method of the class can be covered.
  bool MayCoverClass(std::string_view class_name) const;
  bool CoversMethod(std::string_view class_name, std::string_view method_name) const;
  bool CoversThread(std::string_view thread_name) const;

  bool CoversAllCode() const { return include.methods.empty() && exclude.methods.empty(); }
  bool CoversAllThreads() const {
    return include.thread_globs.empty() && exclude.thread_globs.empty();
  }
};

}  // namespace startrail
