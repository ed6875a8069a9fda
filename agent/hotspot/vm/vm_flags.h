// Reads HotSpot's -XX flags, and changes them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "agent/hotspot/vm/vm_structs.h"

namespace startrail {

class VmFlags {
 public:
  explicit VmFlags(const VmStructs& structs) : structs_(structs) {}

  std::optional<bool> GetBool(std::string_view name) const { return Get<bool>(name); }
  // For a flag of 64 bits, or for the low half of one whose width differs between JDKs.
  std::optional<uint64_t> GetSize(std::string_view name) const { return Get<uint64_t>(name); }
  std::optional<int32_t> GetSmallNumber(std::string_view name) const;
  // For a flag whose value is a string. Empty if it has none.
  std::string_view GetText(std::string_view name) const;
  // By the user, or by the JVM to suit the machine.
  bool IsSet(std::string_view name) const;
  // The value of the last argument of the JVM's that starts with `prefix`, wherever it was given.
  std::optional<std::string_view> LastArgument(std::string_view prefix) const;

  // It works only before the JVM starts, and gives false if it changed nothing.
  bool SetBool(std::string_view name, bool value) const;
  // These also change what the user has set.
  void OverrideBool(std::string_view name, bool value) const { Override(name, value); }
  void OverrideSmallNumber(std::string_view name, int32_t value) const { Override(name, value); }
  void OverrideSize(std::string_view name, uint64_t value) const { Override(name, value); }

 private:
  struct Flag {
    char* address;
    bool set_by_user;
  };
  std::optional<Flag> Find(std::string_view name) const;
  template <typename T>
  std::optional<T> Get(std::string_view name) const {
    const std::optional<Flag> flag = Find(name);
    return flag ? std::optional(ReadAt<T>(flag->address)) : std::nullopt;
  }
  template <typename T>
  void Override(std::string_view name, T value) const {
    if (const auto flag = Find(name)) std::memcpy(flag->address, &value, sizeof(value));
  }

  const VmStructs& structs_;
};

}  // namespace startrail
