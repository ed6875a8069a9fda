#include "agent/hotspot/vm/boot_class.h"

#include "agent/hotspot/vm/vm_structs.h"

namespace startrail {

// No lock is held, as the JVM may take its own. Threads that race each find the same class.
jclass BootClass::Get(Jni jni) const {
  if (type_ != nullptr) return type_;
  JavaVM* vm = jni.Vm();
  if (vm == nullptr) return nullptr;
  const auto find = reinterpret_cast<jclass (*)(Jni, const char*)>(
      VmStructs(vm).Symbol("JVM_FindClassFromBootLoader"));
  const LocalFrame frame(jni);
  if (find != nullptr) type_ = static_cast<jclass>(jni.NewGlobal(jni.Checked(find(jni, name_))));
  return type_;
}

jfieldID BootField::Get(Jni jni) const {
  if (id_ == nullptr) id_ = jni.FieldId(owner_.Get(jni), name_, descriptor_);
  return id_;
}

}  // namespace startrail
