// The compiled form of java/StartrailProbes.java.
#pragma once

#include <string>

#include "agent/hotspot/vm/boot_class.h"
#include "agent/instrument/probe_calls.h"

namespace startrail {

// Once it has been defined.
inline constinit const BootClass kProbesBootClass(kProbesClass.data());

// With the JDK's internal names as they are in that version.
std::string ProbesClassFile(int java_version);

}  // namespace startrail
