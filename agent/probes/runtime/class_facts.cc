#include "agent/probes/runtime/class_facts.h"

#include <algorithm>
#include <optional>

#include "agent/core/jvm_handles.h"
#include "agent/probes/opaque_callee.h"

namespace startrail {
namespace {

// A multiple of any object alignment that the JVM accepts.
constexpr jsize kLongArray = 256;

jobject NewArray(JNIEnv* jni, char kind, jsize length) {
  switch (kind) {
    case 'Z':
    case 'B':
      return jni->NewByteArray(length);
    case 'C':
    case 'S':
      return jni->NewShortArray(length);
    case 'I':
    case 'F':
      return jni->NewIntArray(length);
    case 'J':
    case 'D':
      return jni->NewLongArray(length);
    default:
      // An array's superclass is Object, which is initialised before any probe runs.
      return jni->NewObjectArray(
          length, jni->GetSuperclass(jni->GetObjectClass(jni->NewByteArray(0))), nullptr);
  }
}

jfieldID FieldOfClass(JNIEnv* jni, jclass type, const char* name, const char* descriptor) {
  return jni->GetFieldID(jni->GetObjectClass(type), name, descriptor);
}

}  // namespace

ClassFacts::ClassFacts(Session& session)
    : session_(session),
      jvmti_(session.classes().jvmti()),
      metadata_(session.structs(), session.java_version(), jvmti_),
      writes_layouts_(session.spec().Has(RecordId::kObjectAlloc, "size")) {}

uint64_t ClassFacts::SizeOf(jobject object) {
  jlong size = 0;
  jvmti_->GetObjectSize(object, &size);
  return size;
}

// Measuring holds for any header size, pointer width and alignment.
ClassFacts::Layout ClassFacts::MeasureArray(JNIEnv* jni, char kind) {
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

void ClassFacts::MeasureArrays(JNIEnv* jni) {
  if (!writes_layouts_) return;
  std::call_once(arrays_measured_, [&] {
    const MutedScope own_work(session_.threads(), jni);
    std::ranges::transform(kElementKinds, array_layouts_.begin(),
                           [&](char kind) { return MeasureArray(jni, kind); });
  });
}

uint64_t ClassFacts::InstanceSize(JNIEnv* jni, jclass type) {
  if (const std::optional<uint64_t> size = metadata_.InstanceSize(jni, type)) return *size;
  // No constructor runs, so the program cannot see this object, not even through a finalizer.
  const LocalFrame frame(jni);
  const MutedScope own_work(session_.threads(), jni);
  jobject sample = jni->AllocObject(type);
  jni->ExceptionClear();
  return SizeOf(sample);
}

jint ClassFacts::Identify(JNIEnv* jni, jclass type, jobject instance_or_null) {
  const ClassId id = session_.classes().IdOf(jni, type);
  if (writes_layouts_) {
    const std::string signature = ClassSignature(jvmti_, type);
    Layout layout;
    if (signature.starts_with('[')) {
      MeasureArrays(jni);
      layout = array_layouts_[std::min(kElementKinds.find(signature[1]), kElementKinds.size() - 1)];
    } else {
      layout.base_size =
          instance_or_null == nullptr ? InstanceSize(jni, type) : SizeOf(instance_or_null);
    }
    session_.recorder().Emit(RecordId::kClassLayout,
                             {id, layout.base_size, layout.element_size, layout.alignment});
  }
  jni->SetIntField(type, FieldOfClass(jni, type, "startrailId", "I"), static_cast<jint>(id));
  return static_cast<jint>(id);
}

jint ClassFacts::DeclaredMethods(JNIEnv* jni, jclass type) {
  Classes& classes = session_.classes();
  const ClassId id = classes.IdOf(jni, type);
  jint declared = 0;
  // The class file tells, unless another agent has added methods since.
  const std::optional<uint64_t> loaded = metadata_.MethodCount(jni, type);
  if (loaded && loaded == classes.MethodsInClassFile(id)) {
    for (const auto& [name, descriptor, trait] : kMethodsWithTraits) {
      if (classes.ClassFileDeclares(id, name, descriptor)) declared |= trait;
    }
    return declared;
  }
  // GetMethodID would wait for the class to be initialised, which the program's own call does not.
  JvmtiMemory<jmethodID> methods(jvmti_);
  jvmti_->GetClassMethods(type, methods.count_out(), methods.out());
  for (jmethodID method : methods.items()) {
    const auto [name, descriptor] = MethodNameAndDescriptor(jvmti_, method);
    declared |= TraitToReach(name, descriptor);
  }
  return declared;
}

jint ClassFacts::InheritedMethods(JNIEnv* jni, jclass type) {
  const LocalFrame frame(jni, 1024);
  jint overridden = 0;
  jint declared = kInheritsClone | kInheritsHashCode;
  for (jclass parent = nullptr; (parent = jni->GetSuperclass(type)) != nullptr; type = parent) {
    const bool is_reference = ClassSignature(jvmti_, type) == "Ljava/lang/ref/Reference;";
    if (is_reference) declared |= kInheritsGet;
    overridden |= DeclaredMethods(jni, type) & ~(is_reference ? kInheritsGet : kNoTrait);
  }
  return declared & ~overridden;
}

jint ClassFacts::FindTraits(JNIEnv* jni, jclass type) {
  jboolean is_array = JNI_FALSE;
  jvmti_->IsArrayClass(type, &is_array);
  const jint traits = kTraitsKnown | (is_array != 0 ? kIsArray : 0) | InheritedMethods(jni, type);
  jni->SetIntField(type, FieldOfClass(jni, type, "startrailTraits", "I"), traits);
  return traits;
}

jobject ClassFacts::FindElementClass(JNIEnv* jni, jclass array_type) {
  const auto field = [&](const char* name) {
    return FieldOfClass(jni, array_type, name, "Ljava/lang/Class;");
  };
  jobject element = jni->GetObjectField(array_type, field("componentType"));
  jni->SetObjectField(array_type, field("startrailElement"), element);
  return element;
}

}  // namespace startrail
