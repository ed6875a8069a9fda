// As a method starts, HotSpot stores a word far below its frame: a "bang". If that faults, the
// stack has overflowed. This reads such a fault on x86-64, and is safe in a signal handler.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "agent/hotspot/stack/code_cache.h"
#include "agent/hotspot/vm/method_reader.h"

namespace startrail {

class StackBangs {
 public:
  struct Fault {
    Address address;
    Address pc;
    Address sp;
    Address fp;
    Address thread;  // the register in which Java code has it
  };
  struct Bang {
    std::string_view class_name;  // of the method that starts
    bool is_native = false;
    // Whether a bang that is a page deeper would still be an overflow that the JVM survives.
    bool has_margin = false;
  };
  static constexpr size_t kInstructionBytes = 7;

  // Empty unless this JVM's layout is known. One from before the JVM's start knows no code.
  static std::optional<StackBangs> Find(const VmStructs& structs, int java_version);

  // Empty unless it is a method's bang.
  std::optional<Bang> Read(const Fault& fault) const;

 private:
  StackBangs(Navigator& navigator, int java_version);

  CodeCache code_;
  MethodReader methods_;
  uint64_t stack_top_;
  uint64_t stack_size_;
  size_t fatal_bytes_;  // at a stack's end
};

}  // namespace startrail
