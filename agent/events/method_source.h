// Where a method comes from in the program's source.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "agent/jvm/jvmti.h"

namespace startrail {

struct MethodName {
  std::string class_name;  // as in Java
  std::string name;
  std::string source_file;  // empty if the class or the environment's capabilities give none
  bool is_probe = false;    // a method of the agent's own class
};

// Empty if the method's class has been unloaded.
std::optional<MethodName> NameOfMethod(Jvmti jvmti, Jni jni, jmethodID method);

// Probes keep every instruction's line, so these are the original lines. Needs the capability
// can_get_line_numbers.
class LineTable {
 public:
  LineTable(Jvmti jvmti, jmethodID method);

  // `location` is an offset in the code that the JVM has.
  std::optional<jint> LineAt(jlocation location) const;

 private:
  std::vector<jvmtiLineNumberEntry> entries_;  // by location
};

}  // namespace startrail
