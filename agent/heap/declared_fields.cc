#include "agent/heap/declared_fields.h"

#include <string_view>

#include "agent/core/added_fields.h"
#include "classfile/class_file.h"
#include "classfile/names.h"

namespace startrail {
namespace {

BasicType TypeOf(std::string_view descriptor) {
  const size_t place = std::string_view("ZCFDBSIJ").find(descriptor.substr(0, 1));
  if (place == std::string_view::npos) return BasicType::kObject;
  return static_cast<BasicType>(static_cast<size_t>(BasicType::kBoolean) + place);
}

}  // namespace

std::vector<DeclaredField> DeclaredFields(Jvmti jvmti, jclass type) {
  std::vector<DeclaredField> fields;
  for (jfieldID id : OrEmpty(jvmti.ClassFields(type))) {
    const std::optional<MemberInfo> info = jvmti.DescribeField(type, id);
    if (!info) return {};
    const bool is_agents = info->name.starts_with(kAddedFieldPrefix) &&
                           OrEmpty(jvmti.ClassSignature(type)).starts_with("Ljava/lang/");
    fields.push_back({id, ToUtf8(info->name), TypeOf(info->descriptor),
                      (info->access_flags & kAccStatic) != 0, is_agents});
  }
  return fields;
}

}  // namespace startrail
