#include "agent/hotspot/vm_structs.h"

#include <dlfcn.h>

namespace startrail {

VmStructs::VmStructs(JavaVM* vm) {
  // A program that embeds the JVM may have loaded it without making its symbols global.
  Dl_info info{};
  if (dladdr(reinterpret_cast<void*>(vm->functions->GetEnv), &info) != 0) {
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

std::optional<uint64_t> VmStructs::TypeSize(std::string_view type) const {
  const void* table = Symbol("gHotSpotVMTypes");
  const void* stride = Symbol("gHotSpotVMTypeEntryArrayStride");
  if (table == nullptr || stride == nullptr) return std::nullopt;
  const char* names = Part(ReadAt<const char*>(table), "gHotSpotVMTypeEntryTypeNameOffset");
  const char* sizes = Part(ReadAt<const char*>(table), "gHotSpotVMTypeEntrySizeOffset");
  if (names == nullptr || sizes == nullptr) return std::nullopt;
  for (uint64_t at = 0; ReadAt<const char*>(names, at) != nullptr; at += ReadAt<uint64_t>(stride)) {
    if (ReadAt<const char*>(names, at) == type) return ReadAt<uint64_t>(sizes, at);
  }
  return std::nullopt;
}

}  // namespace startrail
