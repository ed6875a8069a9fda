// The tables in which HotSpot describes its own data structures for debuggers. Every lookup can
// fail, on another JVM or a later one, so each user has a fallback.
#pragma once

#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "agent/jvm/jni.h"

namespace startrail {

class VmStructs {
 public:
  explicit VmStructs(JavaVM* vm);

  // A symbol that the JVM's library exports, or null.
  void* Symbol(const char* name) const;
  std::optional<uint64_t> FieldOffset(std::string_view type, std::string_view field) const;
  // As C++ spells it; empty if there is no such field.
  std::string_view FieldType(std::string_view type, std::string_view field) const;
  // Null if there is no such static field.
  const char* StaticField(std::string_view type, std::string_view field) const;
  std::optional<uint64_t> TypeSize(std::string_view type) const;
  // An integer constant of either width, such as "HeapRegionType::EdenTag".
  std::optional<int64_t> Constant(std::string_view name) const;

 private:
  // A part of a table's entry, such as "TypeName", and the text that it must point to.
  using Key = std::pair<const char*, std::string_view>;

  // The part `member` of the first entry with these keys. `table` is a name such as "Struct".
  template <typename T>
  std::optional<T> Find(const std::string& table, std::initializer_list<Key> keys,
                        const char* member) const;

  void* library_ = nullptr;
};

template <typename T>
T ReadAt(const void* base, uint64_t offset = 0) {
  T value;
  std::memcpy(&value, static_cast<const char*>(base) + offset, sizeof(T));
  return value;
}

}  // namespace startrail
