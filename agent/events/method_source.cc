#include "agent/events/method_source.h"

#include <algorithm>
#include <iterator>

#include "agent/core/engine_needs.h"
#include "agent/core/jvm_handles.h"
#include "classfile/names.h"

namespace startrail {

std::optional<MethodName> NameOfMethod(jvmtiEnv* jvmti, JNIEnv* jni, jmethodID method) {
  const LocalFrame frame(jni);
  jclass owner = nullptr;
  if (jvmti->GetMethodDeclaringClass(method, &owner) != JVMTI_ERROR_NONE) return std::nullopt;
  const std::string signature = ClassSignature(jvmti, owner);
  JvmtiMemory<char> source_file(jvmti);
  jvmti->GetSourceFileName(owner, source_file.out());
  return MethodName{JavaNameOfDescriptor(signature),
                    ToUtf8(MethodNameAndDescriptor(jvmti, method).first),
                    ToUtf8(source_file.text()), signature == kProbesClassSignature};
}

LineTable::LineTable(jvmtiEnv* jvmti, jmethodID method) {
  JvmtiMemory<jvmtiLineNumberEntry> table(jvmti);
  if (jvmti->GetLineNumberTable(method, table.count_out(), table.out()) != JVMTI_ERROR_NONE) return;
  entries_.assign(table.items().begin(), table.items().end());
  std::ranges::stable_sort(entries_, {}, &jvmtiLineNumberEntry::start_location);
}

std::optional<jint> LineTable::LineAt(jlocation location) const {
  const auto after =
      std::ranges::upper_bound(entries_, location, {}, &jvmtiLineNumberEntry::start_location);
  if (after == entries_.begin()) return std::nullopt;
  return std::prev(after)->line_number;
}

}  // namespace startrail
