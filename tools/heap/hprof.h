// The constants of HPROF, the format of the JVM's own heap dumps. All its numbers are big-endian.
#pragma once

#include <cstdint>
#include <string_view>

namespace startrail::hprof {

// Followed by the last digit of the version and a NUL.
inline constexpr std::string_view kMagic = "JAVA PROFILE 1.0.";

enum Tag : uint8_t {
  kString = 0x01,
  kLoadClass = 0x02,
  kFrame = 0x04,
  kStackTrace = 0x05,
  kHeapDump = 0x0c,
  kHeapDumpSegment = 0x1c,
  kHeapDumpEnd = 0x2c,
};

// The records inside a heap dump or segment.
enum HeapTag : uint8_t {
  kRootJniGlobal = 0x01,
  kRootJniLocal = 0x02,
  kRootJavaFrame = 0x03,
  kRootNativeStack = 0x04,
  kRootStickyClass = 0x05,
  kRootThreadBlock = 0x06,
  kRootMonitor = 0x07,
  kRootThread = 0x08,
  kClass = 0x20,
  kInstance = 0x21,
  kObjectArray = 0x22,
  kPrimitiveArray = 0x23,
  kRootUnknown = 0xff,

  // Android's, in version 1.0.3.
  kRootInternedString = 0x89,  // the tags from here to the next are all roots
  kRootJniMonitor = 0x8e,
  kUnreachable = 0x90,
  kPrimitiveArrayWithoutData = 0xc3,
  kHeapInfo = 0xfe,
};

}  // namespace startrail::hprof
