// Recognises the JDK's methods that do more at their first use.
#pragma once

#include <cstdint>

#include "tools/analyzer/model/program.h"

namespace startrail {

// Whether it stores into a static field or a concurrent map. In the JDK, those are caches.
bool FillsCache(const MethodCode& code);

// The bytecodes on its shortest way to a return.
uint32_t ShortestRun(const Code& code);

}  // namespace startrail
