// The bytes in which a trace holds arguments, results and messages. docs/format.md has the layout.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/varint.h"
#include "proto/records/ids.h"

namespace startrail {

// In UTF-16 units. The rest of a longer string is left out.
inline constexpr size_t kMaxValueChars = 256;

struct JavaValue {
  // Besides these, each letter of a primitive type in a descriptor. A box has its primitive's.
  static constexpr char kNull = 'N';
  static constexpr char kString = 'T';
  static constexpr char kEnum = 'E';
  static constexpr char kArray = '[';
  static constexpr char kObject = 'L';
  static constexpr size_t kMaxBytes = 40 + 3 * kMaxValueChars;

  bool has_class() const { return kind == kEnum || kind == kArray || kind == kObject; }
  bool has_text() const { return kind == kString || kind == kEnum; }

  char kind = kNull;
  // A whole number, the bits of a float or a double, or the length of a string or an array.
  int64_t number = 0;
  ClassId class_id = ClassId::kNone;
  ObjectId id = ObjectId::kNone;
  std::string_view text = {};  // in modified UTF-8; an enum constant's name
};

// How each value starts. It is all of a primitive or of null.
inline char* PutKindAndNumber(char* out, char kind, uint64_t number, uint64_t base) {
  *out++ = kind;
  return PutVarint(out, ZigZag(number - base));
}

// Gives the end of what it wrote, which is at most kMaxBytes. The number is stored less `base`.
inline char* PutJavaValue(char* out, const JavaValue& value, uint64_t base = 0) {
  out = PutKindAndNumber(out, value.kind, value.number, base);
  if (value.has_class()) {
    out = PutVarint(out, static_cast<uint64_t>(value.class_id));
    out = PutVarint(out, static_cast<uint64_t>(value.id));
  }
  if (!value.has_text()) return out;
  out = PutVarint(out, value.text.size());
  return out + value.text.copy(out, value.text.size());
}

// Takes one off the front of the bytes, into which it points. Nothing if it is cut short.
inline std::optional<JavaValue> TakeJavaValue(std::string_view& bytes) {
  if (bytes.empty()) return std::nullopt;
  JavaValue value{bytes.front()};
  std::string_view rest = bytes.substr(1);
  bool whole = true;
  const auto take = [&] {
    const std::optional<uint64_t> number = TakeVarint(rest);
    whole &= number.has_value();
    return number.value_or(0);
  };
  value.number = static_cast<int64_t>(UnZigZag(take()));
  if (value.has_class()) {
    value.class_id = ClassId{take()};
    value.id = ObjectId{take()};
  }
  const uint64_t size = value.has_text() ? take() : 0;
  if (!whole || size > rest.size()) return std::nullopt;
  value.text = rest.substr(0, size);
  bytes = rest.substr(size);
  return value;
}

inline std::vector<JavaValue> ReadJavaValues(std::string_view bytes) {
  std::vector<JavaValue> values;
  while (const std::optional<JavaValue> value = TakeJavaValue(bytes)) values.push_back(*value);
  return values;
}

}  // namespace startrail
