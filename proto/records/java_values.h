// The bytes in which a trace holds arguments, results and messages. docs/format.md has the layout.
#pragma once

#include <cstddef>
#include <cstdint>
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

// Gives the end of what it wrote, which is at most kMaxBytes.
inline char* PutJavaValue(char* out, const JavaValue& value) {
  *out++ = value.kind;
  out = PutVarint(out, ZigZag(value.number));
  if (value.has_class()) {
    out = PutVarint(out, static_cast<uint64_t>(value.class_id));
    out = PutVarint(out, static_cast<uint64_t>(value.id));
  }
  if (!value.has_text()) return out;
  out = PutVarint(out, value.text.size());
  return out + value.text.copy(out, value.text.size());
}

// They point into the bytes. It stops at one that is cut short.
inline std::vector<JavaValue> ReadJavaValues(std::string_view bytes) {
  std::vector<JavaValue> values;
  while (!bytes.empty()) {
    JavaValue value{bytes.front()};
    bytes.remove_prefix(1);
    bool whole = true;
    const auto take = [&] {
      const std::optional<uint64_t> number = TakeVarint(bytes);
      whole &= number.has_value();
      return number.value_or(0);
    };
    value.number = static_cast<int64_t>(UnZigZag(take()));
    if (value.has_class()) {
      value.class_id = ClassId{take()};
      value.id = ObjectId{take()};
    }
    const uint64_t size = value.has_text() ? take() : 0;
    if (!whole || size > bytes.size()) break;
    value.text = bytes.substr(0, size);
    bytes.remove_prefix(size);
    values.push_back(value);
  }
  return values;
}

}  // namespace startrail
