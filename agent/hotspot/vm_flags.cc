#include "agent/hotspot/vm_flags.h"

#include <bit>

namespace startrail {

// The low bits of a flag's attributes say where its value came from; 0 is the default.
constexpr uint32_t kOriginMask = 0xf;

std::optional<VmFlags::Flag> VmFlags::Find(std::string_view name) const {
  const char* table = structs_.StaticField("JVMFlag", "flags");
  const char* count = structs_.StaticField("JVMFlag", "numFlags");
  const std::optional<uint64_t> size = structs_.TypeSize("JVMFlag");
  const std::optional<uint64_t> name_at = structs_.FieldOffset("JVMFlag", "_name");
  const std::optional<uint64_t> address_at = structs_.FieldOffset("JVMFlag", "_addr");
  const std::optional<uint64_t> attributes_at = structs_.FieldOffset("JVMFlag", "_flags");
  if (table == nullptr || count == nullptr || !size || !name_at || !address_at || !attributes_at) {
    return std::nullopt;
  }
  for (size_t i = 0; i < ReadAt<size_t>(count); ++i) {
    const char* flag = ReadAt<const char*>(table) + i * *size;
    const auto* flag_name = ReadAt<const char*>(flag, *name_at);
    if (flag_name != nullptr && flag_name == name) {
      return Flag{ReadAt<char*>(flag, *address_at),
                  (ReadAt<uint32_t>(flag, *attributes_at) & kOriginMask) != 0};
    }
  }
  return std::nullopt;
}

std::optional<bool> VmFlags::GetBool(std::string_view name) const {
  const std::optional<Flag> flag = Find(name);
  if (!flag) return std::nullopt;
  return ReadAt<bool>(flag->address);
}

std::string_view VmFlags::GetText(std::string_view name) const {
  const std::optional<Flag> flag = Find(name);
  const char* text = flag ? ReadAt<const char*>(flag->address) : nullptr;
  return text == nullptr ? "" : text;
}

template <typename T>
bool VmFlags::Set(std::string_view name, T value) const {
  const std::optional<Flag> flag = Find(name);
  if (!flag || flag->set_by_user || ReadAt<T>(flag->address) == value) return false;
  std::memcpy(flag->address, &value, sizeof(value));
  return true;
}

bool VmFlags::SetBool(std::string_view name, bool value) const { return Set(name, value); }

bool VmFlags::SetNumber(std::string_view name, int32_t value) const {
  // Only there are the low 32 bits in the same place at either width.
  return std::endian::native == std::endian::little && Set(name, value);
}

}  // namespace startrail
