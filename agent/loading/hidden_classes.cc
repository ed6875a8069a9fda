// Lambdas, method handles and string concatenation define hidden classes, which the JVM shows to
// no agent. This catches them at the native methods that define them.
#include <string>

#include "agent/core/session.h"
#include "agent/loading/class_hook.h"

namespace startrail {
namespace {

constexpr jint kHiddenClassFlag = 2;

ClassHook* hook = nullptr;

// Shows a hidden class to the hook, and holds the bytes to define instead.
class HiddenDefinition {
 public:
  HiddenDefinition(Jni jni, jobject loader, jbyteArray bytes, jint offset, jint length) noexcept
      : jni_(jni), bytes_(bytes), offset_(offset), length_(length) {
    hook->Contained([&] { Replace(loader); });
  }

  jbyteArray bytes() const { return bytes_; }
  jint offset() const { return offset_; }
  jint length() const { return length_; }

  jclass Finish(jclass defined) const noexcept {
    if (declared_) hook->Contained([&] { hook->session().classes().EndHidden(jni_, defined); });
    return defined;
  }

 private:
  void Replace(jobject loader) {
    const std::optional<std::string> original = jni_.Bytes(bytes_, offset_, length_);
    if (!original) return;  // the JVM has its own errors for bad arguments
    const ClassHook::Result result =
        hook->Process(jni_, loader, nullptr, *original, /*hidden=*/true);
    declared_ = result.declared;
    if (!result.new_bytes) return;
    const auto length = static_cast<jint>(result.new_bytes->size());
    const MutedScope own_work(hook->session().threads(), jni_);
    jbyteArray copy = jni_.NewBytes(*result.new_bytes);
    if (copy == nullptr) {
      return hook->session().Untraced(result.id, MethodId::kNone, "no-memory",
                                      "it is defined unchanged");
    }

    bytes_ = copy;
    offset_ = 0;
    length_ = length;
  }

  Jni jni_;
  jbyteArray bytes_;
  jint offset_;
  jint length_;
  bool declared_ = false;
};

// From JDK 15.
jclass (*define_class)(Jni, jclass, jobject, jclass, jstring, jbyteArray, jint, jint, jobject,
                       jboolean, jint, jobject) = nullptr;

jclass JNICALL DefineClass(Jni jni, jclass self, jobject loader, jclass lookup, jstring name,
                           jbyteArray bytes, jint offset, jint length, jobject domain,
                           jboolean initialize, jint flags, jobject data) {
  const bool hidden = (flags & kHiddenClassFlag) != 0;
  const HiddenDefinition definition(jni, loader, hidden ? bytes : nullptr, offset, length);
  return definition.Finish(define_class(jni, self, loader, lookup, name,
                                        hidden ? definition.bytes() : bytes, definition.offset(),
                                        definition.length(), domain, initialize, flags, data));
}

// Up to JDK 16. The patches name constants by their indexes, which rewriting keeps.
jclass (*define_anonymous_class)(Jni, jobject, jclass, jbyteArray, jobjectArray) = nullptr;

jclass JNICALL DefineAnonymousClass(Jni jni, jobject self, jclass host, jbyteArray bytes,
                                    jobjectArray patches) {
  const std::optional<jobject> loader = hook->jvmti().ClassLoader(host);
  const HiddenDefinition definition(jni, loader.value_or(nullptr), bytes, 0, jni.Length(bytes));
  return definition.Finish(define_anonymous_class(jni, self, host, definition.bytes(), patches));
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
