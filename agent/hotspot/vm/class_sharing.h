// The JVM's archives of loaded classes: class-data sharing, and the AOT cache.
#pragma once

#include "absl/status/status.h"
#include "agent/hotspot/vm/vm_structs.h"

namespace startrail {

// Fails if the JVM is to write an archive, or must use one while the agent needs class files.
[[nodiscard]] absl::Status CheckClassSharing(const VmStructs& structs, bool needs_class_files);

bool UsesAotCache(const VmStructs& structs);

// The JVM gives up its archives anyway for an agent that sees its first classes, but from JDK 25
// it then complains on the program's stdout. Gives false if it changed nothing.
bool TurnClassSharingOff(const VmStructs& structs);

}  // namespace startrail
