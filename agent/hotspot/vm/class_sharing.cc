#include "agent/hotspot/vm/class_sharing.h"

#include <string>
#include <utility>

#include "agent/hotspot/vm/vm_flags.h"

namespace startrail {
namespace {

absl::Status Refuse(const std::string& option, const std::string& reason) {
  return absl::FailedPreconditionError("cannot trace a JVM that has " + option + ": " + reason);
}

}  // namespace

absl::Status CheckClassSharing(const VmStructs& structs, bool needs_class_files) {
  const VmFlags flags(structs);
  const std::string aot_mode(flags.GetText("AOTMode"));
  const std::string share(flags.LastArgument("-Xshare:").value_or(""));
  const std::string writes =
      "it writes an archive of its classes; make that in a run without the agent";
  for (const std::string name : {"AOTCacheOutput", "ArchiveClassesAtExit"}) {
    if (!flags.GetText(name).empty()) return Refuse("-XX:" + name, writes);
  }
  if (flags.GetBool("RecordDynamicDumpInfo") == true)
    return Refuse("-XX:+RecordDynamicDumpInfo", writes);
  if (aot_mode == "record" || aot_mode == "create")
    return Refuse("-XX:AOTMode=" + aot_mode, writes);
  if (share == "dump") return Refuse("-Xshare:dump", writes);
  if (!needs_class_files || (aot_mode != "on" && share != "on")) return absl::OkStatus();
  return Refuse(
      share == "on" ? "-Xshare:on" : "-XX:AOTMode=on",
      "this spec needs every class file, and an archive has none; use auto in place of on");
}

bool UsesAotCache(const VmStructs& structs) {
  return !VmFlags(structs).GetText("AOTCache").empty();
}

bool TurnClassSharingOff(const VmStructs& structs) {
  const VmFlags flags(structs);
  auto* const sharing = static_cast<bool*>(structs.Symbol("UseSharedSpaces"));
  return sharing != nullptr &&
         (UsesAotCache(structs) || !flags.GetText("SharedArchiveFile").empty()) &&
         std::exchange(*sharing, false);
}

}  // namespace startrail
