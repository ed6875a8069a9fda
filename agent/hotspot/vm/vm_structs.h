// The tables in which HotSpot describes its own data structures for debuggers. Every lookup can
// fail, on another JVM or a later one, so each user has a fallback.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "agent/jvm/jni.h"

namespace startrail {

class VmStructs {
 public:
  explicit VmStructs(JavaVM* vm);

  // A symbol that the JVM's library exports, or null.
  void* Symbol(const char* name) const;
  std::optional<uint64_t> FieldOffset(std::string_view type, std::string_view field) const;
  // Null if there is no such static field.
  const char* StaticField(std::string_view type, std::string_view field) const;
  std::optional<uint64_t> TypeSize(std::string_view type) const;
  // An integer constant of either width, such as "HeapRegionType::EdenTag".
  std::optional<int64_t> Constant(std::string_view name) const;

 private:
  // The part of a table's entry that the exported variable `member` gives the offset of.
  const char* Part(const char* entry, const char* member) const;
  const char* FindField(std::string_view type, std::string_view field) const;
  // The part `member` of the entry of `table` whose part `key` is `name`. The names of the exported
  // variables that describe an entry start with `entry`.
  const char* FindNamed(const char* table, const std::string& entry, const char* key,
                        std::string_view name, const char* member) const;

  void* library_ = nullptr;
};

template <typename T>
T ReadAt(const void* base, uint64_t offset = 0) {
  T value;
  std::memcpy(&value, static_cast<const char*>(base) + offset, sizeof(T));
  return value;
}

}  // namespace startrail
