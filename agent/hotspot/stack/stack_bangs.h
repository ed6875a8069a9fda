// As a method starts, HotSpot stores a word far below its frame: a "bang". If that faults, the
// stack has overflowed. This reads such a fault on x86-64, and is safe in a signal handler.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "agent/hotspot/stack/code_cache.h"
#include "agent/hotspot/vm/method_reader.h"

namespace startrail {

class StackBangs {
 public:
  struct Bang {
    std::string_view class_name;  // of the method that starts
    bool is_native = false;
  };
  static constexpr size_t kInstructionBytes = 7;

  // Empty unless this JVM's layout is known. Call it once the JVM has started.
  static std::optional<StackBangs> Find(const VmStructs& structs, int java_version);

  // Empty unless the fault at that address, with those registers, is a method's bang.
  std::optional<Bang> Read(Address fault, Address pc, Address sp, Address fp) const;

 private:
  StackBangs(Navigator& navigator, int java_version)
      : code_(navigator, java_version), methods_(navigator) {}

  CodeCache code_;
  MethodReader methods_;
};

}  // namespace startrail
