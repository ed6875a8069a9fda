// The compiled form of java/StartrailProbes.java.
#pragma once

#include <string>

namespace startrail {

// With the JDK's internal names as they are in that version.
std::string ProbesClassFile(int java_version);

}  // namespace startrail
