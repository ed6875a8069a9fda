#include "agent/graph/native_writes.h"

#include <string>

#include "agent/hotspot/vm/boot_class.h"

namespace startrail {

NativeWrite NativeWriteOf(Jni jni, Jvmti jvmti, int java_version, jobject member) {
  using enum NativeWrite;
  const bool is_method = jni.IsInstance(member, kMethodClass.Get(jni));
  jobject type = jni.ObjectField(member, (is_method ? kMethodOwner : kMemberOwner).Get(jni));
  const std::string owner = OrEmpty(jvmti.ClassSignature(static_cast<jclass>(type)));
  const std::string name =
      jni.Text(jni.ObjectField(member, (is_method ? kMethodName : kMemberName).Get(jni)))
          .value_or("");
  if (owner == "Ljava/lang/System;" && name == "arraycopy") return kCopies;
  if (owner == "Ljava/lang/reflect/Array;" && name == "set") return kSetsElement;
  if (owner != "Ljdk/internal/misc/Unsafe;") return kNone;
  const std::string type_name(UnsafeReferenceName(java_version));
  if (name == "put" + type_name || name == "put" + type_name + "Volatile") return kPuts;
  if (name == "compareAndSet" + type_name) return kComparesAndSets;
  return name == "compareAndExchange" + type_name ? kExchanges : kNone;
}

}  // namespace startrail
