// One field of a record, on its way into a trace or out of one.
#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

namespace startrail {

// Does not own its bytes. The conversions are implicit so that a record reads as a list of values.
struct Value {
  uint64_t number = 0;     // unsigned, signed (two's complement) and bool fields
  std::string_view bytes;  // string and bytes fields; a list as packed varints

  Value() = default;
  // NOLINTBEGIN(google-explicit-constructor)
  template <typename T>
  requires std::integral<T> || std::is_enum_v<T> Value(T value)
      : number(static_cast<uint64_t>(value)) {}
  Value(std::string_view value) : bytes(value) {}
  Value(const std::string& value) : bytes(value) {}
  Value(const char* value) : bytes(value) {}
  // NOLINTEND(google-explicit-constructor)
};

}  // namespace startrail
