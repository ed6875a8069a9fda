// Tells the JDK's own classes from the application's.
#pragma once

#include <string>
#include <string_view>

#include "agent/hotspot/vm/boot_class.h"
#include "agent/jvm/jvmti.h"

namespace startrail {

inline constinit const BootClass kModuleClass("java/lang/Module");
inline constinit const BootField kModuleName(kModuleClass, "name", "Ljava/lang/String;");

// Whether it is the boot or the platform loader.
inline bool IsPrivilegedLoader(Jvmti jvmti, Jni jni, jobject loader) {
  if (loader == nullptr) return true;
  const LocalFrame frame(jni);
  return OrEmpty(jvmti.ClassSignature(jni.ClassOf(loader))) ==
         "Ljdk/internal/loader/ClassLoaders$PlatformClassLoader;";
}

// Goes by module, not by loader or by name: the application's loader also defines javac's
// classes, and an application may ship javax packages. An array goes with its element type.
inline bool IsJdkClass(Jvmti jvmti, Jni jni, jobject loader, std::string_view signature) {
  while (signature.starts_with('[')) signature.remove_prefix(1);
  if (!signature.starts_with('L')) return true;
  signature.remove_prefix(1);
  // Reflection defines its accessors, and JDK 11 its proxies, outside any named module.
  for (const std::string_view prefix : {"java/", "jdk/internal/reflect/", "com/sun/proxy/"}) {
    if (signature.starts_with(prefix)) return true;
  }
  if (loader == nullptr && signature.starts_with("jdk/internal/")) return true;
  // Modules cannot be asked for until the JVM has started.
  if (!jvmti.IsLive()) return loader == nullptr;

  const size_t slash = signature.rfind('/');
  if (slash == std::string_view::npos) return false;
  const LocalFrame frame(jni);
  jobject module = jvmti.NamedModule(loader, std::string(signature.substr(0, slash)));
  if (module == nullptr) return false;
  return IsPrivilegedLoader(jvmti, jni, loader) ||
         OrEmpty(jni.Text(jni.ObjectField(module, kModuleName.Get(jni)))).starts_with("jdk.");
}

}  // namespace startrail
