#include "agent/hotspot/vm/vm_structs.h"

#include <dlfcn.h>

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

const char* VmStructs::Part(const char* entry, const char* member) const {
  const void* offset = Symbol(member);
  return entry == nullptr || offset == nullptr ? nullptr : entry + ReadAt<uint64_t>(offset);
}

const char* VmStructs::FindField(std::string_view type, std::string_view field) const {
  const void* table = Symbol("gHotSpotVMStructs");
  const void* stride = Symbol("gHotSpotVMStructEntryArrayStride");
  if (table == nullptr || stride == nullptr) return nullptr;
  const auto* first = ReadAt<const char*>(table);
  const char* types = Part(first, "gHotSpotVMStructEntryTypeNameOffset");
  const char* fields = Part(first, "gHotSpotVMStructEntryFieldNameOffset");
  if (types == nullptr || fields == nullptr) return nullptr;
  for (uint64_t at = 0; ReadAt<const char*>(types, at) != nullptr; at += ReadAt<uint64_t>(stride)) {
    if (ReadAt<const char*>(types, at) == type && ReadAt<const char*>(fields, at) == field) {
      return first + at;
    }
  }
  return nullptr;
}

std::optional<uint64_t> VmStructs::FieldOffset(std::string_view type,
                                               std::string_view field) const {
  const char* offset = Part(FindField(type, field), "gHotSpotVMStructEntryOffsetOffset");
  if (offset == nullptr) return std::nullopt;
  return ReadAt<uint64_t>(offset);
}

const char* VmStructs::StaticField(std::string_view type, std::string_view field) const {
  const char* address = Part(FindField(type, field), "gHotSpotVMStructEntryAddressOffset");
  return address == nullptr ? nullptr : ReadAt<const char*>(address);
}

const char* VmStructs::FindNamed(const char* table, const std::string& entry, const char* key,
                                 std::string_view name, const char* member) const {
  const void* first = Symbol(table);
  const void* stride = Symbol((entry + "ArrayStride").c_str());
  if (first == nullptr || stride == nullptr) return nullptr;
  const char* names = Part(ReadAt<const char*>(first), (entry + key + "Offset").c_str());
  const char* members = Part(ReadAt<const char*>(first), (entry + member + "Offset").c_str());
  if (names == nullptr || members == nullptr) return nullptr;
  for (uint64_t at = 0; ReadAt<const char*>(names, at) != nullptr; at += ReadAt<uint64_t>(stride)) {
    if (ReadAt<const char*>(names, at) == name) return members + at;
  }
  return nullptr;
}

std::optional<uint64_t> VmStructs::TypeSize(std::string_view type) const {
  const char* size = FindNamed("gHotSpotVMTypes", "gHotSpotVMTypeEntry", "TypeName", type, "Size");
  if (size == nullptr) return std::nullopt;
  return ReadAt<uint64_t>(size);
}

std::optional<int64_t> VmStructs::Constant(std::string_view name) const {
  const char* narrow =
      FindNamed("gHotSpotVMIntConstants", "gHotSpotVMIntConstantEntry", "Name", name, "Value");
  if (narrow != nullptr) return ReadAt<int32_t>(narrow);
  const char* wide =
      FindNamed("gHotSpotVMLongConstants", "gHotSpotVMLongConstantEntry", "Name", name, "Value");
  if (wide != nullptr) return ReadAt<int64_t>(wide);
  return std::nullopt;
}

}  // namespace startrail
