// An agent that at exit writes ids.txt: for each loaded class its signature, and 1 if any of its
// methods has been given a JNI id, or else 0.
#include <jvmti.h>

#include <fstream>

#include "agent/hotspot/vm/navigator.h"

namespace {

void JNICALL OnDeath(jvmtiEnv* jvmti, JNIEnv* jni) {
  JavaVM* vm = nullptr;
  jni->GetJavaVM(&vm);
  const startrail::VmStructs structs(vm);
  startrail::Navigator navigator(structs);
  // The id of the hidden field of Class that points to HotSpot's record.
  const intptr_t field = navigator.Static<int32_t>("java_lang_Class", "_klass_offset") * 4 + 2;
  const uint64_t ids = navigator.Offset({"InstanceKlass"}, "_methods_jmethod_ids");
  jint count = 0;
  jclass* classes = nullptr;
  if (navigator.failed() || jvmti->GetLoadedClasses(&count, &classes) != JVMTI_ERROR_NONE) return;
  std::ofstream out("ids.txt");
  for (jint i = 0; i < count; ++i) {
    char* signature = nullptr;
    jvmti->GetClassSignature(classes[i], &signature, nullptr);
    if (signature == nullptr || signature[0] != 'L') continue;
    const jlong record = jni->GetLongField(classes[i], reinterpret_cast<jfieldID>(field));
    out << signature << ' '
        << (startrail::ReadAt<void*>(reinterpret_cast<void*>(record), ids) != nullptr) << '\n';
  }
}

}  // namespace

extern "C" JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* /*options*/, void* /*reserved*/) {
  jvmtiEnv* jvmti = nullptr;
  if (vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_11) != JNI_OK) return JNI_ERR;
  jvmtiEventCallbacks callbacks{};
  callbacks.VMDeath = OnDeath;
  jvmti->SetEventCallbacks(&callbacks, sizeof callbacks);
  jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, nullptr);
  return JNI_OK;
}
