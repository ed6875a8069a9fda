#include "agent/hotspot/vm/vm_flags.h"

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

std::optional<int32_t> VmFlags::GetSmallNumber(std::string_view name) const {
  static_assert(std::endian::native == std::endian::little);
  return Get<int32_t>(name);
}

std::string_view VmFlags::GetText(std::string_view name) const {
  const char* text = Get<const char*>(name).value_or(nullptr);
  return text == nullptr ? "" : text;
}

bool VmFlags::IsSet(std::string_view name) const {
  const std::optional<Flag> flag = Find(name);
  return flag && flag->set_by_user;
}

std::optional<std::string_view> VmFlags::LastArgument(std::string_view prefix) const {
  const char* list = structs_.StaticField("Arguments", "_jvm_args_array");
  const char* count = structs_.StaticField("Arguments", "_num_jvm_args");
  for (int i = list == nullptr || count == nullptr ? 0 : ReadAt<int32_t>(count); i-- > 0;) {
    const std::string_view argument = ReadAt<const char* const*>(list)[i];
    if (argument.starts_with(prefix)) return argument.substr(prefix.size());
  }
  return std::nullopt;
}

bool VmFlags::SetBool(std::string_view name, bool value) const {
  if (IsSet(name) || GetBool(name).value_or(value) == value) return false;
  Override(name, value);
  return true;
}

}  // namespace startrail
