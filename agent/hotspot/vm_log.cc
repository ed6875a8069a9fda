#include "agent/hotspot/vm_log.h"

#include <dlfcn.h>

#include <optional>
#include <sstream>

namespace startrail {
namespace {

using Execute = jstring(JNICALL*)(Jni, jobject, jstring);

// The native half of DiagnosticCommandMBean. Going through its Java half would load hundreds of
// classes into the program.
Execute FindExecute(JavaVM* vm, const std::string& library_path) {
  const std::string folder = library_path.substr(0, library_path.find(':'));
  void* library = dlopen((folder + "/libmanagement_ext.so").c_str(), RTLD_LAZY);
  if (library == nullptr) return nullptr;
  const auto on_load = reinterpret_cast<jint (*)(JavaVM*, void*)>(dlsym(library, "JNI_OnLoad"));
  if (on_load == nullptr || on_load(vm, nullptr) == JNI_ERR) return nullptr;
  return reinterpret_cast<Execute>(dlsym(
      library, "Java_com_sun_management_internal_DiagnosticCommandImpl_executeDiagnosticCommand"));
}

std::optional<std::string> Run(Jni jni, Execute execute, const std::string& command) {
  const LocalFrame frame(jni);
  jstring request = jni.NewString(command);
  if (request == nullptr) return std::nullopt;
  return jni.Text(jni.Checked(execute(jni, nullptr, request)));
}

}  // namespace

JvmtiLog KeepJvmtiLogOffStdout(JavaVM* vm, Jni jni, const std::string& library_path) {
  const Execute execute = FindExecute(vm, library_path);
  if (execute == nullptr) return JvmtiLog::kOn;
  // The command resets the decorators unless it is given them. They are on a line such as
  // "#0: stdout all=warning,gc=info uptime,level,tags".
  const std::string list = Run(jni, execute, "VM.log list").value_or("");
  const size_t line = list.find("#0: stdout ");
  if (line == std::string::npos) return JvmtiLog::kOn;
  std::string skipped;
  std::string levels;
  std::string decorators;
  std::istringstream(list.substr(line)) >> skipped >> skipped >> levels >> decorators;
  if (levels == "all=off" || levels.find("jvmti") != std::string::npos)
    return JvmtiLog::kAsConfigured;
  return Run(jni, execute, "VM.log output=#0 what=jvmti=off decorators=" + decorators) == ""
             ? JvmtiLog::kTurnedOff
             : JvmtiLog::kOn;
}

}  // namespace startrail
