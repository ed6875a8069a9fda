// An agent that takes fields out of HotSpot's tables, as a later JDK might. Its option is the name
// of the fields, of whatever type.
#include <dlfcn.h>
#include <jvmti.h>

#include <cstdint>
#include <cstring>

extern "C" JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* /*vm*/, char* name, void* /*reserved*/) {
  const auto number = [](const char* symbol) {
    return *static_cast<const uintptr_t*>(dlsym(RTLD_DEFAULT, symbol));
  };
  int hidden = 0;
  for (uintptr_t at = number("gHotSpotVMStructs") + number("gHotSpotVMStructEntryFieldNameOffset");;
       at += number("gHotSpotVMStructEntryArrayStride")) {
    const char*& field = *reinterpret_cast<const char**>(at);
    if (field == nullptr) return hidden > 0 ? JNI_OK : JNI_ERR;
    if (std::strcmp(field, name) != 0) continue;
    field = "hidden";
    ++hidden;
  }
}
