#include "agent/events/method_source.h"

#include <algorithm>
#include <iterator>

#include "agent/core/engine_needs.h"
#include "classfile/names.h"

namespace startrail {

std::optional<MethodName> NameOfMethod(Jvmti jvmti, Jni jni, jmethodID method) {
  const LocalFrame frame(jni);
  jclass owner = jvmti.DeclaringClass(method);
  const std::optional<std::string> signature = jvmti.ClassSignature(owner);
  const std::optional<MemberInfo> info = jvmti.DescribeMethod(method);
  if (!signature || !info) return std::nullopt;
  return MethodName{JavaNameOfDescriptor(*signature), ToUtf8(info->name),
                    ToUtf8(OrEmpty(jvmti.SourceFile(owner))), signature == kProbesClassSignature};
}

LineTable::LineTable(Jvmti jvmti, jmethodID method) : entries_(OrEmpty(jvmti.LineNumbers(method))) {
  std::ranges::stable_sort(entries_, {}, &jvmtiLineNumberEntry::start_location);
}

std::optional<jint> LineTable::LineAt(jlocation location) const {
  const auto after =
      std::ranges::upper_bound(entries_, location, {}, &jvmtiLineNumberEntry::start_location);
  if (after == entries_.begin()) return std::nullopt;
  return std::prev(after)->line_number;
}

}  // namespace startrail
