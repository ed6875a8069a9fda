// The code and threads that a spec covers. Classes are named as in Java: a.b.C$D.
#pragma once

#include <string_view>

namespace startrail {

class Scope {
 public:
  // False if no method of the class can be covered.
  bool MayCoverClass(std::string_view class_name) const;
  bool CoversMethod(std::string_view class_name, std::string_view method_name) const;
  bool CoversThread(std::string_view thread_name) const;
};

}  // namespace startrail
