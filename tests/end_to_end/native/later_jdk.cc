// An agent that makes the JVM differ as a later JDK might, for the agents after it. Its option is:
//   release       JVMTI gives the release 99
//   weak          the first weak reference has another form
//   class-field   the tables give a wrong offset for the record in a Class object
//   else          a function that the JVM's library, or that of its image, then does not export
#include <dlfcn.h>
#include <jvmti.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <cstring>
#include <string>

namespace {

template <typename T>
void Overwrite(const T& place, T value) {
  char* const address = const_cast<char*>(reinterpret_cast<const char*>(&place));
  mprotect(address - reinterpret_cast<uintptr_t>(address) % getpagesize(), getpagesize(),
           PROT_READ | PROT_WRITE | PROT_EXEC);
  std::memcpy(address, &value, sizeof value);
}

jvmtiError JNICALL LaterVersion(jvmtiEnv* /*jvmti*/, jint* version) {
  *version = JVMTI_VERSION_INTERFACE_JVMTI | 99 << JVMTI_VERSION_SHIFT_MAJOR;
  return JVMTI_ERROR_NONE;
}

jniNativeInterface* own_functions = nullptr;
std::atomic<jobject> odd_reference = nullptr;

void JNICALL ChangeWeakReferences(jvmtiEnv* jvmti, JNIEnv* /*jni*/) {
  jvmti->GetJNIFunctionTable(&own_functions);
  jniNativeInterface changed = *own_functions;
  changed.NewWeakGlobalRef = [](JNIEnv* jni, jobject object) {
    static std::atomic<bool> is_first = true;
    if (!is_first.exchange(false)) return own_functions->NewWeakGlobalRef(jni, object);
    return (odd_reference = own_functions->NewGlobalRef(jni, object));
  };
  changed.DeleteWeakGlobalRef = [](JNIEnv* jni, jweak weak) {
    if (weak != odd_reference) own_functions->DeleteWeakGlobalRef(jni, weak);
  };
  jvmti->SetJNIFunctionTable(&changed);
}

bool AtStart(jvmtiEnv* jvmti, jvmtiEventVMStart callback) {
  jvmtiCapabilities early{};
  early.can_generate_early_vmstart = 1;
  jvmtiEventCallbacks callbacks{};
  callbacks.VMStart = callback;
  return jvmti->AddCapabilities(&early) == JVMTI_ERROR_NONE &&
         jvmti->SetEventCallbacks(&callbacks, sizeof callbacks) == JVMTI_ERROR_NONE &&
         jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_VM_START, nullptr) ==
             JVMTI_ERROR_NONE;
}

bool MisplaceClassField() {
  const auto number = [](const char* symbol) {
    return *static_cast<const uintptr_t*>(dlsym(RTLD_DEFAULT, symbol));
  };
  static const int32_t wrong_offset = 32;
  for (uintptr_t at = number("gHotSpotVMStructs");;
       at += number("gHotSpotVMStructEntryArrayStride")) {
    const char* field =
        *reinterpret_cast<const char**>(at + number("gHotSpotVMStructEntryFieldNameOffset"));
    if (field == nullptr) return false;
    auto& address =
        *reinterpret_cast<const void**>(at + number("gHotSpotVMStructEntryAddressOffset"));
    if (std::strcmp(field, "_klass_offset") != 0 || address == nullptr) continue;
    address = &wrong_offset;
    return true;
  }
}

bool HideSymbol(jvmtiEnv* jvmti, const char* name) {
  char* home = nullptr;
  jvmti->GetSystemProperty("java.home", &home);
  void* const image = dlopen((std::string(home) + "/lib/libjimage.so").c_str(), RTLD_NOW);
  void* const function = dlsym(std::strncmp(name, "JIMAGE", 6) == 0 ? image : RTLD_DEFAULT, name);
  Dl_info info{};
  if (dladdr(function, &info) == 0 || info.dli_sname == nullptr) return false;
  Overwrite(*info.dli_sname, '?');
  return true;
}

}  // namespace

extern "C" JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* option, void* /*reserved*/) {
  jvmtiEnv* jvmti = nullptr;
  if (vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_11) != JNI_OK) return JNI_ERR;
  const std::string change = option;
  if (change == "release") {
    Overwrite(jvmti->functions->GetVersionNumber, &LaterVersion);
    return JNI_OK;
  }
  const bool changed = change == "weak"          ? AtStart(jvmti, ChangeWeakReferences)
                       : change == "class-field" ? MisplaceClassField()
                                                 : HideSymbol(jvmti, option);
  return changed ? JNI_OK : JNI_ERR;
}
