// For the run of the tests in which the agent is built under sanitizers.
#pragma once

#include <cstdlib>

#include "gtest/gtest.h"

namespace startrail {

// The library that each JVM then loads first; else null.
inline const char* SanitizerLibrary() { return std::getenv("STARTRAIL_TEST_PRELOAD"); }

// ZGC's heap must lie where ASan has its shadow memory, so such a JVM cannot start.
inline bool ZgcCanStart() { return SanitizerLibrary() == nullptr; }

#define STARTRAIL_NEEDS_ZGC() \
  if (!::startrail::ZgcCanStart()) GTEST_SKIP() << "ZGC cannot start under ASan"

}  // namespace startrail
