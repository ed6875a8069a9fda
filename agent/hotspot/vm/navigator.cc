#include "agent/hotspot/vm/navigator.h"

#include <optional>
#include <utility>

#include "agent/hotspot/vm/vm_flags.h"

namespace startrail {

bool Navigator::Flag(std::string_view name) const {
  return VmFlags(structs_).GetBool(name).value_or(false);
}

uint64_t Navigator::Offset(TypeNames types, std::string_view field) {
  for (const std::string_view type : types) {
    if (const auto offset = structs_.FieldOffset(type, field)) return *offset;
  }
  Missing(std::string(*types.begin()) + "::" + std::string(field));
  return 0;
}

Address Navigator::Member(Address base, TypeNames types, std::string_view field) {
  const uint64_t offset = Offset(types, field);
  if (base == nullptr) Fail("this JVM has no " + std::string(*types.begin()));
  return failed() ? nullptr : base + offset;
}

uint64_t Navigator::Size(const std::string& type) {
  const std::optional<uint64_t> size = structs_.TypeSize(type);
  if (!size) Missing(type);
  return size.value_or(0);
}

int64_t Navigator::Constant(const std::string& name) {
  const std::optional<int64_t> value = structs_.Constant(name);
  if (!value) Missing(name);
  return value.value_or(0);
}

void Navigator::RequireSize(const std::string& type, uint64_t bytes) {
  if (structs_.TypeSize(type) != bytes) Missing(type + " as " + std::to_string(bytes) + " bytes");
}

void Navigator::Fail(std::string why) {
  if (!failed()) problem_ = std::move(why);
}

}  // namespace startrail
