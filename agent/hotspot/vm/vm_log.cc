#include "agent/hotspot/vm/vm_log.h"

#include <array>
#include <optional>
#include <sstream>
#include <string>

namespace startrail {
namespace {

using Execute = jstring(JNICALL*)(Jni, jstring);

// A version of HotSpot's jmm.h, and the place of ExecuteDiagnosticCommand in its table.
struct ManagementInterface {
  jint version;
  size_t execute;
};
// From JDK 10, 14 and 21.
constexpr std::array<ManagementInterface, 3> kInterfaces = {
    {{0x20020000, 37}, {0x20030000, 38}, {0x20040000, 39}}};

// DiagnosticCommandMBean would load hundreds of classes into the program, and a runtime that jlink
// made may lack its module.
Execute FindExecute(const VmStructs& structs) {
  const auto get_table =
      reinterpret_cast<const Execute*(JNICALL*)(jint)>(structs.Symbol("JVM_GetManagement"));
  if (get_table == nullptr) return nullptr;
  for (const auto& [version, execute] : kInterfaces) {
    if (const Execute* table = get_table(version)) return table[execute];
  }
  return nullptr;
}

std::optional<std::string> Run(Jni jni, Execute execute, const std::string& command) {
  const LocalFrame frame(jni);
  jstring request = jni.NewString(command);
  if (request == nullptr) return std::nullopt;
  return jni.Text(jni.Checked(execute(jni, request)));
}

}  // namespace

JvmtiLog KeepJvmtiLogOffStdout(const VmStructs& structs, Jni jni) {
  const Execute execute = FindExecute(structs);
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
