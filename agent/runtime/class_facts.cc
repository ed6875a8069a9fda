#include "agent/runtime/class_facts.h"

#include <algorithm>
#include <optional>

#include "agent/core/added_fields.h"
#include "agent/hotspot/vm/boot_class.h"
#include "agent/instrument/opaque_callee.h"

namespace startrail {
namespace {

// A multiple of any object alignment that the JVM accepts.
constexpr jsize kLongArray = 256;

constinit const BootField kClassIdField(kClassClass, "startrailId", "I");
constinit const BootField kTraitsField(kClassClass, "startrailTraits", "I");
constinit const BootField kElementField(kClassClass, "startrailElement", "Ljava/lang/Class;");
constinit const BootField kComponentType(kClassClass, "componentType", "Ljava/lang/Class;");

jobject NewArray(Jni jni, char kind, jsize length) {
  if (kind == 'L') return jni.NewObjectArray(kObjectClass.Get(jni), length);
  return jni.NewPrimitiveArray(1 << std::string_view("ZBCSIFJD").find(kind) / 2, length);
}

}  // namespace

ClassFacts::ClassFacts(Session& session)
    : session_(session),
      jvmti_(session.classes().jvmti()),
      metadata_(session.structs(), jvmti_),
      writes_layouts_(session.spec().Has(RecordId::kObjectAlloc, "size") ||
                      session.spec().Wants(RecordId::kAllocationCounts) ||
                      session.spec().Wants(RecordId::kObjectGraph)) {}

uint64_t ClassFacts::SizeOf(jobject object) { return jvmti_.ObjectSize(object).value_or(0); }

// Measuring holds for any header size, pointer width and alignment.
ClassFacts::Layout ClassFacts::MeasureArray(Jni jni, char kind) {
  const auto size_at = [&](jsize length) {
    const LocalFrame frame(jni);
    return SizeOf(NewArray(jni, kind, length));
  };
  const uint64_t empty = size_at(0);
  const uint64_t element = (size_at(kLongArray) - empty) / kLongArray;
  jsize fitting = 0;  // in the padding of an empty array
  while (fitting < kLongArray && size_at(fitting + 1) == empty) ++fitting;
  return {empty - fitting * element, element, size_at(fitting + 1) - empty};
}

void ClassFacts::MeasureArrays(Jni jni) {
  if (!writes_layouts_) return;
  std::call_once(arrays_measured_, [&] {
    const MutedScope own_work(session_.threads(), jni);
    std::ranges::transform(kElementKinds, array_layouts_.begin(),
                           [&](char kind) { return MeasureArray(jni, kind); });
  });
}

uint64_t ClassFacts::InstanceSize(Jni jni, jclass type) {
  if (const std::optional<uint64_t> size = metadata_.InstanceSize(jni, type))
    return *size - AddedBytes(jni, type);
  // No constructor runs, so the program cannot see this object, not even through a finalizer.
  const LocalFrame frame(jni);
  const MutedScope own_work(session_.threads(), jni);
  jobject sample = jni.AllocateObject(type);
  return sample == nullptr ? 0 : SizeOf(sample) - AddedBytes(jni, type);
}

uint32_t ClassFacts::ElementKind(Jni jni, jclass array_type) {
  MeasureArrays(jni);
  const std::string signature = jvmti_.ClassSignature(array_type).value_or("[L");
  return std::min(kElementKinds.find(signature[1]), kElementKinds.size() - 1);
}

jint ClassFacts::Identify(Jni jni, jclass type, jobject instance_or_null) {
  const ClassId id = session_.classes().IdOf(jni, type);
  if (const std::string signature = writes_layouts_ ? OrEmpty(jvmti_.ClassSignature(type)) : "";
      !signature.empty()) {
    Layout layout;
    if (signature.starts_with('[')) {
      layout = array_layouts_[ElementKind(jni, type)];
    } else {
      layout.base_size = instance_or_null == nullptr
                             ? InstanceSize(jni, type)
                             : SizeOf(instance_or_null) - AddedBytes(jni, type);
    }
    session_.recorder().Emit(RecordId::kClassLayout,
                             {id, layout.base_size, layout.element_size, layout.alignment});
  }
  jni.SetField(type, kClassIdField.Get(jni), static_cast<jint>(id));
  return static_cast<jint>(id);
}

jint ClassFacts::DeclaredMethods(Jni jni, jclass type) {
  Classes& classes = session_.classes();
  const ClassId id = classes.IdOf(jni, type);
  jint declared = 0;
  // The class file tells, unless another agent has added methods since.
  const auto loaded = metadata_.Methods(jni, type);
  if (loaded && loaded->size() == classes.MethodsInClassFile(id)) {
    for (const auto& [name, descriptor, trait] : kMethodsWithTraits) {
      if (classes.ClassFileDeclares(id, name, descriptor)) declared |= trait;
    }
    return declared;
  }
  // GetMethodID would wait for the class to be initialised, which the program's own call does not.
  for (jmethodID method : OrEmpty(jvmti_.ClassMethods(type))) {
    const MemberInfo info = OrEmpty(jvmti_.DescribeMethod(method));
    declared |= TraitToReach(info.name, info.descriptor);
  }
  return declared;
}

jint ClassFacts::InheritedMethods(Jni jni, jclass type) {
  const LocalFrame frame(jni, 1024);
  jint overridden = 0;
  jint declared = kInheritsClone | kInheritsHashCode;
  for (jclass parent = nullptr; (parent = jni.Superclass(type)) != nullptr; type = parent) {
    const bool is_reference =
        OrEmpty(jvmti_.ClassSignature(type)) == std::string_view("Ljava/lang/ref/Reference;");
    if (is_reference) declared |= kInheritsGet;
    overridden |= DeclaredMethods(jni, type) & ~(is_reference ? kInheritsGet : kNoTrait);
  }
  return declared & ~overridden;
}

jint ClassFacts::TraitsOf(Jni jni, jclass type) {
  if (const jint known = jni.IntField(type, kTraitsField.Get(jni)).value_or(0); known != 0)
    return known;
  const jint is_array = jvmti_.ClassStatus(type).value_or(0) & JVMTI_CLASS_STATUS_ARRAY;
  const jint traits = kTraitsKnown | (is_array != 0 ? kIsArray : 0) | InheritedMethods(jni, type);
  jni.SetField(type, kTraitsField.Get(jni), traits);
  return traits;
}

jobject ClassFacts::FindElementClass(Jni jni, jclass array_type) {
  jobject element = jni.ObjectField(array_type, kComponentType.Get(jni));
  jni.SetField(array_type, kElementField.Get(jni), element);
  return element;
}

}  // namespace startrail
