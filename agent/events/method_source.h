// Where a method comes from in the program's source.
#pragma once

#include <algorithm>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

#include "agent/core/engine_needs.h"
#include "agent/jvm/jvmti.h"
#include "classfile/names.h"

namespace startrail {

struct MethodName {
  std::string class_name;  // as in Java
  std::string name;
  std::string source_file;  // empty if the class or the environment's capabilities give none
  bool is_probe = false;    // a method of the agent's own class
};

// Empty if the method's class has been unloaded.
inline std::optional<MethodName> NameOfMethod(Jvmti jvmti, Jni jni, jmethodID method) {
  const LocalFrame frame(jni);
  jclass owner = jvmti.DeclaringClass(method);
  const std::optional<std::string> signature = jvmti.ClassSignature(owner);
  const std::optional<MemberInfo> info = jvmti.DescribeMethod(method);
  if (!signature || !info) return std::nullopt;
  return MethodName{JavaNameOfDescriptor(*signature), ToUtf8(info->name),
                    ToUtf8(OrEmpty(jvmti.SourceFile(owner))), signature == kProbesClassSignature};
}

// Probes keep every instruction's line, so these are the original lines. Needs the capability
// can_get_line_numbers.
class LineTable {
 public:
  LineTable(Jvmti jvmti, jmethodID method) : entries_(OrEmpty(jvmti.LineNumbers(method))) {
    std::ranges::stable_sort(entries_, {}, &jvmtiLineNumberEntry::start_location);
  }

  // `location` is an offset in the code that the JVM has.
  std::optional<jint> LineAt(jlocation location) const {
    const auto after =
        std::ranges::upper_bound(entries_, location, {}, &jvmtiLineNumberEntry::start_location);
    if (after == entries_.begin()) return std::nullopt;
    return std::prev(after)->line_number;
  }

 private:
  std::vector<jvmtiLineNumberEntry> entries_;  // by location
};

}  // namespace startrail
