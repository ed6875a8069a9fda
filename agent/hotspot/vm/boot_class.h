// The JDK's classes and fields that the agent uses, each looked up once.
//
// JNI's FindClass would ask the system class loader, which may be the program's own.
#pragma once

#include <atomic>

#include "agent/hotspot/vm/vm_structs.h"
#include "agent/jvm/jni.h"

namespace startrail {

class BootClass {
 public:
  explicit constexpr BootClass(const char* internal_name) : name_(internal_name) {}

  // A global reference. It loads the class, and does not initialise it. No lock is held, as the JVM
  // may take its own. Threads that race each find the same class.
  [[nodiscard]] jclass Get(Jni jni) const {
    if (type_ != nullptr) return type_;
    JavaVM* vm = jni.Vm();
    if (vm == nullptr) return nullptr;
    const auto find = reinterpret_cast<jclass (*)(Jni, const char*)>(
        VmStructs(vm).Symbol("JVM_FindClassFromBootLoader"));
    const LocalFrame frame(jni);
    if (find != nullptr) type_ = static_cast<jclass>(jni.NewGlobal(jni.Checked(find(jni, name_))));
    return type_;
  }

 private:
  const char* name_;
  mutable std::atomic<jclass> type_ = nullptr;
};

// An instance field. Looking for one that this JDK lacks runs Java code, to make the error.
class BootField {
 public:
  constexpr BootField(const BootClass& owner, const char* name, const char* descriptor)
      : owner_(owner), name_(name), descriptor_(descriptor) {}

  // It initialises the class, so have an instance at hand.
  [[nodiscard]] jfieldID Get(Jni jni) const {
    if (id_ == nullptr) id_ = jni.FieldId(owner_.Get(jni), name_, descriptor_);
    return id_;
  }

 private:
  const BootClass& owner_;
  const char* name_;
  const char* descriptor_;
  mutable std::atomic<jfieldID> id_ = nullptr;
};

inline constinit const BootClass kObjectClass("java/lang/Object");
inline constinit const BootClass kClassClass("java/lang/Class");
inline constinit const BootClass kEnumClass("java/lang/Enum");
inline constinit const BootClass kThreadClass("java/lang/Thread");
inline constinit const BootClass kUnsafeClass("jdk/internal/misc/Unsafe");
inline constinit const BootClass kMemberNameClass("java/lang/invoke/MemberName");
inline constinit const BootClass kMethodClass("java/lang/reflect/Method");
inline constinit const BootField kMemberOwner(kMemberNameClass, "clazz", "Ljava/lang/Class;");
inline constinit const BootField kMemberName(kMemberNameClass, "name", "Ljava/lang/String;");
inline constinit const BootField kMethodOwner(kMethodClass, "clazz", "Ljava/lang/Class;");
inline constinit const BootField kMethodName(kMethodClass, "name", "Ljava/lang/String;");
inline constinit const BootField kThreadName(kThreadClass, "name", "Ljava/lang/String;");
inline constinit const BootField kParkBlocker(kThreadClass, "parkBlocker", "Ljava/lang/Object;");

}  // namespace startrail
