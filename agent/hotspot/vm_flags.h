// Reads HotSpot's -XX flags, and changes those that the user left alone.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "agent/hotspot/vm_structs.h"

namespace startrail {

class VmFlags {
 public:
  explicit VmFlags(const VmStructs& structs) : structs_(structs) {}

  std::optional<bool> GetBool(std::string_view name) const;
  // For a flag whose value is a string. Empty if it has none.
  std::string_view GetText(std::string_view name) const;
  // These work only before the JVM starts, and give false if they changed nothing.
  bool SetBool(std::string_view name, bool value) const;
  // For a flag of 32 or 64 bits whose values are small and not negative.
  bool SetNumber(std::string_view name, int32_t value) const;

 private:
  struct Flag {
    char* address;
    bool set_by_user;
  };
  std::optional<Flag> Find(std::string_view name) const;
  template <typename T>
  bool Set(std::string_view name, T value) const;

  const VmStructs& structs_;
};

}  // namespace startrail
