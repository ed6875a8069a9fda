#include "agent/heap/declared_fields.h"

#include <string_view>

#include "agent/core/engine_needs.h"
#include "agent/core/jvm_handles.h"
#include "classfile/names.h"

namespace startrail {
namespace {

BasicType TypeOf(std::string_view descriptor) {
  const size_t place = std::string_view("ZCFDBSIJ").find(descriptor.substr(0, 1));
  if (place == std::string_view::npos) return BasicType::kObject;
  return static_cast<BasicType>(static_cast<size_t>(BasicType::kBoolean) + place);
}

}  // namespace

std::vector<DeclaredField> DeclaredFields(jvmtiEnv* jvmti, jclass type) {
  constexpr jint kStatic = 0x0008;
  JvmtiMemory<jfieldID> ids(jvmti);
  jvmti->GetClassFields(type, ids.count_out(), ids.out());
  std::vector<DeclaredField> fields;
  for (jfieldID id : ids.items()) {
    JvmtiMemory<char> name(jvmti);
    JvmtiMemory<char> descriptor(jvmti);
    jint modifiers = 0;
    jvmti->GetFieldName(type, id, name.out(), descriptor.out(), nullptr);
    jvmti->GetFieldModifiers(type, id, &modifiers);
    const bool is_agents = name.text().starts_with(kAddedFieldPrefix) &&
                           ClassSignature(jvmti, type).starts_with("Ljava/lang/");
    fields.push_back({id, ToUtf8(name.text()), TypeOf(descriptor.text()),
                      (modifiers & kStatic) != 0, is_agents});
  }
  return fields;
}

}  // namespace startrail
