// Encodes a Protocol Buffers message by field number. An export uses a few fields of a large
// foreign schema and is written piece by piece, so generated classes would not help.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/varint.h"

namespace startrail {

class WireMessage {
 public:
  WireMessage& Number(uint32_t field, uint64_t value) {
    AppendVarint(bytes_, field << 3);
    AppendVarint(bytes_, value);
    return *this;
  }
  // A string, or packed numbers.
  WireMessage& Bytes(uint32_t field, std::string_view value) {
    AppendVarint(bytes_, field << 3 | 2);
    AppendVarint(bytes_, value.size());
    bytes_ += value;
    return *this;
  }
  WireMessage& Message(uint32_t field, const WireMessage& inner) {
    return Bytes(field, inner.bytes_);
  }
  // Keeps the memory.
  WireMessage& Clear() {
    bytes_.clear();
    return *this;
  }

  std::string_view bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

}  // namespace startrail
