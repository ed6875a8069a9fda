#include "agent/runtime/indirect_callees.h"

#include "agent/hotspot/vm/boot_class.h"
#include "agent/instrument/probe_calls.h"
#include "agent/instrument/special_methods.h"

namespace startrail {
namespace {

constexpr const char* kClass = "Ljava/lang/Class;";
constexpr const char* kClasses = "[Ljava/lang/Class;";

constinit const BootField kMemberType(kMemberNameClass, "type", "Ljava/lang/Object;");
constinit const BootField kMemberCallee(kMemberNameClass, kLinkedCalleeField.name.data(), "I");
constinit const BootClass kMethodTypeClass("java/lang/invoke/MethodType");
constinit const BootField kTypeParameters(kMethodTypeClass, "ptypes", kClasses);
constinit const BootField kTypeResult(kMethodTypeClass, "rtype", kClass);
constinit const BootField kMethodParameters(kMethodClass, "parameterTypes", kClasses);
constinit const BootField kMethodResult(kMethodClass, "returnType", kClass);

}  // namespace

jint IndirectCallees::OfMemberName(Jni jni, jobject member) {
  const auto field = [&](jobject object, const BootField& id) {
    return jni.ObjectField(object, id.Get(jni));
  };
  const std::string owner = OwnerName(field(member, kMemberOwner));
  jobject type = field(member, kMemberType);
  IndirectCallee callee;
  if (!owner.empty() && jni.IsInstance(type, kMethodTypeClass.Get(jni))) {
    callee = Find(jni, owner, field(member, kMemberName), field(type, kTypeParameters),
                  field(type, kTypeResult));
  }
  const jint packed = PackLinkedCallee(callee.opaque, callee.needs);
  jni.SetField(member, kMemberCallee.Get(jni), packed);
  return packed;
}

IndirectCallee IndirectCallees::OfMethod(Jni jni, jobject method) {
  const auto field = [&](const BootField& id) { return jni.ObjectField(method, id.Get(jni)); };
  const std::string owner = OwnerName(field(kMethodOwner));
  if (owner.empty()) return {};
  return Find(jni, owner, field(kMethodName), field(kMethodParameters), field(kMethodResult));
}

std::string IndirectCallees::OwnerName(jobject type) const {
  const std::string signature = OrEmpty(jvmti_.ClassSignature(static_cast<jclass>(type)));
  std::string name = signature.starts_with('L') ? signature.substr(1, signature.size() - 2) : "";
  return HasOpaqueCallees(name) ? name : "";
}

IndirectCallee IndirectCallees::Find(Jni jni, const std::string& owner, jobject name,
                                     jobject parameters, jobject result) {
  const auto signature = [&](jobject type) {
    return OrEmpty(jvmti_.ClassSignature(static_cast<jclass>(type)));
  };
  std::string descriptor = "(";
  for (jsize i = 0; i < jni.Length(parameters); ++i) {
    const LocalFrame frame(jni);
    descriptor += signature(jni.Element(parameters, i));
  }
  descriptor += ")" + signature(result);
  const std::string text = OrEmpty(jni.Text(name));
  const MemberRef method{owner, text, descriptor};
  if (!opaque_.Includes(method)) return {};
  return {opaque_.Find(method), TraitToReach(text, descriptor)};
}

}  // namespace startrail
