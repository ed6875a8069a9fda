// Lambdas, method handles and string concatenation define hidden classes, which the JVM shows to
// no agent. This catches them at the native methods that define them.
#include <string>

#include "absl/functional/function_ref.h"
#include "agent/core/session.h"
#include "agent/loading/class_hook.h"

namespace startrail {
namespace {

constexpr jint kHiddenClassFlag = 2;

ClassHook* hook = nullptr;

// Shows a hidden class to the hook, and has `define` define the bytes that come back.
jclass DefineHidden(Jni jni, jobject loader, jbyteArray bytes, jint offset, jint length,
                    absl::FunctionRef<jclass(jbyteArray, jint offset, jint length)> define) {
  Session& session = hook->session();
  bool declared = false;
  hook->Contained([&] {
    const std::optional<std::string> original = jni.Bytes(bytes, offset, length);
    if (!original) return;  // the JVM has its own errors for bad arguments
    const ClassHook::Result result =
        hook->Process(jni, loader, nullptr, *original, /*hidden=*/true);
    declared = result.declared;
    if (!result.new_bytes) return;

    const MutedScope own_work(session.threads(), jni);
    jbyteArray copy = jni.NewBytes(*result.new_bytes);
    if (copy == nullptr) {
      return session.Untraced(result.id, MethodId::kNone, "no-memory", "it is defined unchanged");
    }
    bytes = copy;
    offset = 0;
    length = static_cast<jint>(result.new_bytes->size());
  });
  jclass defined = define(bytes, offset, length);
  if (declared) hook->Contained([&] { session.classes().EndHidden(jni, defined); });
  return defined;
}

// From JDK 15.
jclass (*define_class)(Jni, jclass, jobject, jclass, jstring, jbyteArray, jint, jint, jobject,
                       jboolean, jint, jobject) = nullptr;

jclass JNICALL DefineClass(Jni jni, jclass self, jobject loader, jclass lookup, jstring name,
                           jbyteArray bytes, jint offset, jint length, jobject domain,
                           jboolean initialize, jint flags, jobject data) {
  const auto define = [&](jbyteArray array, jint first, jint count) {
    return define_class(jni, self, loader, lookup, name, array, first, count, domain, initialize,
                        flags, data);
  };
  if ((flags & kHiddenClassFlag) == 0) return define(bytes, offset, length);
  return DefineHidden(jni, loader, bytes, offset, length, define);
}

// Up to JDK 16. The patches name constants by their indexes, which rewriting keeps.
jclass (*define_anonymous_class)(Jni, jobject, jclass, jbyteArray, jobjectArray) = nullptr;

jclass JNICALL DefineAnonymousClass(Jni jni, jobject self, jclass host, jbyteArray bytes,
                                    jobjectArray patches) {
  jobject loader = hook->jvmti().ClassLoader(host).value_or(nullptr);
  const auto define = [&](jbyteArray array, jint /*offset*/, jint /*length*/) {
    return define_anonymous_class(jni, self, host, array, patches);
  };
  return DefineHidden(jni, loader, bytes, 0, jni.Length(bytes), define);
}

}  // namespace

void WrapHiddenClassDefinition(ClassHook& class_hook, NativeWrappers& wrappers) {
  hook = &class_hook;
  wrappers.Wrap("Ljava/lang/ClassLoader;", "defineClass0",
                "(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;[BII"
                "Ljava/security/ProtectionDomain;ZILjava/lang/Object;)Ljava/lang/Class;",
                &DefineClass, &define_class);
  wrappers.Wrap("Ljdk/internal/misc/Unsafe;", "defineAnonymousClass0",
                "(Ljava/lang/Class;[B[Ljava/lang/Object;)Ljava/lang/Class;", &DefineAnonymousClass,
                &define_anonymous_class);
}

}  // namespace startrail
