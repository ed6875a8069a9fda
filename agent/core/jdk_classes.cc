#include "agent/core/jdk_classes.h"

#include <string>

#include "agent/core/jvm_handles.h"

namespace startrail {

bool IsJdkClass(jvmtiEnv* jvmti, JNIEnv* jni, jobject loader, std::string_view signature) {
  while (signature.starts_with('[')) signature.remove_prefix(1);
  if (!signature.starts_with('L')) return true;
  signature.remove_prefix(1);
  // Reflection defines its accessors, and JDK 11 its proxies, outside any named module.
  for (const std::string_view prefix : {"java/", "jdk/internal/reflect/", "com/sun/proxy/"}) {
    if (signature.starts_with(prefix)) return true;
  }
  if (loader == nullptr && signature.starts_with("jdk/internal/")) return true;
  jvmtiPhase phase = JVMTI_PHASE_LIVE;
  jvmti->GetPhase(&phase);
  // Modules cannot be asked for until the JVM has started.
  if (phase != JVMTI_PHASE_LIVE) return loader == nullptr;

  const size_t slash = signature.rfind('/');
  if (slash == std::string_view::npos) return false;
  const LocalFrame frame(jni);
  jobject module = nullptr;
  jvmti->GetNamedModule(loader, std::string(signature.substr(0, slash)).c_str(), &module);
  if (module == nullptr) return false;
  return IsPrivilegedLoader(jvmti, jni, loader) ||
         StringField(jni, module, jni->GetObjectClass(module), "name").starts_with("jdk.");
}

bool IsPrivilegedLoader(jvmtiEnv* jvmti, JNIEnv* jni, jobject loader) {
  if (loader == nullptr) return true;
  const LocalFrame frame(jni);
  return ClassSignature(jvmti, jni->GetObjectClass(loader)) ==
         "Ljdk/internal/loader/ClassLoaders$PlatformClassLoader;";
}

}  // namespace startrail
