// The fields that a loaded class declares.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "agent/core/added_fields.h"
#include "agent/jvm/jvmti.h"
#include "classfile/class_file.h"
#include "classfile/names.h"
#include "proto/heap_dump.h"

namespace startrail {

struct DeclaredField {
  jfieldID id;
  std::string name;
  BasicType type;
  bool is_static;
  bool is_agents;  // the probe engine added it
};

inline BasicType BasicTypeOf(std::string_view descriptor) {
  const size_t place = std::string_view("ZCFDBSIJ").find(descriptor.substr(0, 1));
  if (place == std::string_view::npos) return BasicType::kObject;
  return static_cast<BasicType>(static_cast<size_t>(BasicType::kBoolean) + place);
}

// In the order of their slots. Empty if the class is not yet linked.
inline std::vector<DeclaredField> DeclaredFields(Jvmti jvmti, jclass type) {
  std::vector<DeclaredField> fields;
  for (jfieldID id : OrEmpty(jvmti.ClassFields(type))) {
    const std::optional<MemberInfo> info = jvmti.DescribeField(type, id);
    if (!info) return {};
    const bool is_agents = info->name.starts_with(kAddedFieldPrefix) &&
                           OrEmpty(jvmti.ClassSignature(type)).starts_with("Ljava/lang/");
    fields.push_back({id, ToUtf8(info->name), BasicTypeOf(info->descriptor),
                      (info->access_flags & kAccStatic) != 0, is_agents});
  }
  return fields;
}

}  // namespace startrail
