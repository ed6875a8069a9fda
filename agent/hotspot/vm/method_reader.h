// Reads HotSpot's record of a method. Something must keep the record from being freed, as a
// frame on the current thread does.
#pragma once

#include <cstdint>
#include <string_view>

#include "agent/hotspot/vm/navigator.h"

namespace startrail {

// The texts are the JVM's own, and names are in modified UTF-8.
struct RunningMethod {
  std::string_view name;
  std::string_view descriptor;
  uint16_t access_flags = 0;
  std::string_view code;  // with the JVM's own opcodes and operands for what it has resolved
};

class MethodReader {
 public:
  // Check the navigator afterwards.
  explicit MethodReader(Navigator& navigator);

  RunningMethod Read(Address method) const;
  std::string_view CodeOf(Address method) const;
  std::string_view TextOf(Address symbol) const {
    return {symbol + symbol_body_, ReadAt<uint16_t>(symbol, symbol_length_)};
  }
  std::string_view ClassNameOf(Address method) const;
  // Where the JVM keeps its pointer to the Class object of the method's class.
  Address ClassSlotOf(Address method) const;

 private:
  uint64_t access_flags_;
  uint64_t const_method_;
  uint64_t code_;
  uint64_t code_size_;
  uint64_t name_index_;
  uint64_t signature_index_;
  uint64_t constants_;
  uint64_t first_constant_;
  uint64_t pool_holder_;
  uint64_t java_mirror_;
  uint64_t class_name_;
  uint64_t symbol_length_;
  uint64_t symbol_body_;
};

}  // namespace startrail
