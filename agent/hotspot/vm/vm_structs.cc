#include "agent/hotspot/vm/vm_structs.h"

#include <dlfcn.h>

#include <algorithm>
#include <vector>

namespace startrail {

VmStructs::VmStructs(JavaVM* vm) {
  // A program that embeds the JVM may have loaded it without making its symbols global.
  // This is one of the functions that the agent never replaces.
  Dl_info info{};
  if (dladdr(reinterpret_cast<void*>(vm->functions->DetachCurrentThread), &info) != 0) {
    library_ = dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  }
}

void* VmStructs::Symbol(const char* name) const {
  return library_ == nullptr ? nullptr : dlsym(library_, name);
}

template <typename T>
std::optional<T> VmStructs::Find(const std::string& table, std::initializer_list<Key> keys,
                                 const char* member) const {
  // Exported variables give the size of an entry, and the offset of each of its parts.
  const std::string entry = "gHotSpotVM" + table + "Entry";
  const auto offset_of = [&](const char* part) {
    return Symbol((entry + part + "Offset").c_str());
  };
  const void* first = Symbol(("gHotSpotVM" + table + "s").c_str());
  const void* stride = Symbol((entry + "ArrayStride").c_str());
  const void* member_at = offset_of(member);
  std::vector<std::pair<uint64_t, std::string_view>> wanted;
  for (const auto& [part, text] : keys) {
    const void* at = offset_of(part);
    if (at == nullptr) return std::nullopt;
    wanted.emplace_back(ReadAt<uint64_t>(at), text);
  }
  if (first == nullptr || stride == nullptr || member_at == nullptr) return std::nullopt;

  for (const auto* at = ReadAt<const char*>(first);
       at != nullptr && ReadAt<const char*>(at, wanted[0].first) != nullptr;
       at += ReadAt<uint64_t>(stride)) {
    const auto matches = [&](const auto& key) {
      return ReadAt<const char*>(at, key.first) == key.second;
    };
    if (std::ranges::all_of(wanted, matches)) return ReadAt<T>(at, ReadAt<uint64_t>(member_at));
  }
  return std::nullopt;
}

std::optional<uint64_t> VmStructs::FieldOffset(std::string_view type,
                                               std::string_view field) const {
  return Find<uint64_t>("Struct", {{"TypeName", type}, {"FieldName", field}}, "Offset");
}

std::string_view VmStructs::FieldType(std::string_view type, std::string_view field) const {
  const char* const name =
      Find<const char*>("Struct", {{"TypeName", type}, {"FieldName", field}}, "TypeString")
          .value_or(nullptr);
  return name == nullptr ? "" : name;
}

const char* VmStructs::StaticField(std::string_view type, std::string_view field) const {
  return Find<const char*>("Struct", {{"TypeName", type}, {"FieldName", field}}, "Address")
      .value_or(nullptr);
}

std::optional<uint64_t> VmStructs::TypeSize(std::string_view type) const {
  return Find<uint64_t>("Type", {{"TypeName", type}}, "Size");
}

std::optional<int64_t> VmStructs::Constant(std::string_view name) const {
  if (const auto narrow = Find<int32_t>("IntConstant", {{"Name", name}}, "Value")) return *narrow;
  return Find<int64_t>("LongConstant", {{"Name", name}}, "Value");
}

}  // namespace startrail
