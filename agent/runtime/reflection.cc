// The probe engine's dealings with reflection's native methods.

#include "agent/core/added_fields.h"
#include "agent/hotspot/vm/boot_class.h"
#include "agent/jvm/jvmti.h"
#include "agent/runtime/native_methods.h"
#include "classfile/names.h"

namespace startrail {
namespace {

constinit const BootClass kFieldClass("java/lang/reflect/Field");
constinit const BootField kFieldName(kFieldClass, "name", "Ljava/lang/String;");
constinit const BootClass kConstructorClass("java/lang/reflect/Constructor");
constinit const BootField kConstructorOwner(kConstructorClass, "clazz", "Ljava/lang/Class;");

jobjectArray WithoutAddedFields(Jni jni, jclass type, jobjectArray fields) {
  if (!OrEmpty(probe_parts->session.jvmti().ClassSignature(type)).starts_with("Ljava/lang/"))
    return fields;
  const auto is_added = [&](jsize index) {
    const LocalFrame frame(jni);
    return OrEmpty(jni.Text(jni.ObjectField(jni.Element(fields, index), kFieldName.Get(jni))))
        .starts_with(kAddedFieldPrefix);
  };
  jsize kept = jni.Length(fields);
  // They come last.
  while (kept > 0 && is_added(kept - 1)) --kept;
  if (kept == jni.Length(fields)) return fields;
  const MutedScope own_work(probe_parts->session.threads(), jni);
  jobjectArray shorter = jni.Slice(fields, kFieldClass.Get(jni), 0, kept);
  return shorter != nullptr ? shorter : fields;
}

jobjectArray (*get_declared_fields)(Jni, jclass, jboolean) = nullptr;

jobjectArray JNICALL GetDeclaredFields(Jni jni, jclass type, jboolean public_only) {
  jobjectArray fields = get_declared_fields(jni, type, public_only);
  if (fields == nullptr) return nullptr;
  probe_parts->session.Contained([&] { fields = WithoutAddedFields(jni, type, fields); });
  return fields;
}

using NewInstanceFunction = jobject(Jni, jclass, jobject, jobjectArray);

jobject Construct(NewInstanceFunction* original, Jni jni, jclass self, jobject constructor,
                  jobjectArray arguments) {
  jobject result = nullptr;
  bool called = false;
  Session& session = probe_parts->session;
  SlowAllocations* allocations = probe_parts->allocations;
  session.Contained([&] {
    ThreadState& thread = session.threads().Current();
    const Site site = session.sites().At(jni, 1);
    if (thread.recording() && !thread.window.IsMuted(jni)) {
      auto* type = static_cast<jclass>(jni.ObjectField(constructor, kConstructorOwner.Get(jni)));
      const size_t waiting = thread.unconstructed.size();
      const ClassId class_id = session.classes().IdOf(jni, type);
      const ObjectId id = allocations->Expect(thread, class_id);
      called = true;
      result = original(jni, self, constructor, arguments);
      const PendingException failure(jni);
      if (result != nullptr || CalleeThrew(session.jvmti(), jni, failure)) {
        allocations->RecordInstance(jni, thread, type, class_id, id, site);
        allocations->Abandon(thread, waiting);
      } else if (thread.unconstructed.size() > waiting) {
        allocations->Abandon(thread, waiting + 1);
        thread.unconstructed.pop_back();
      }
    }
  });
  return called ? result : original(jni, self, constructor, arguments);
}

template <int kAccessor>
void WrapConstructorAccessor(NativeWrappers& wrappers, std::string_view signature) {
  if (!probe_parts->session.spec().scope.CoversMethod(JavaNameOfDescriptor(signature),
                                                      "newInstance"))
    return;
  static NewInstanceFunction* original = nullptr;
  NewInstanceFunction* wrapper = [](Jni jni, jclass self, jobject constructor,
                                    jobjectArray arguments) {
    return Construct(original, jni, self, constructor, arguments);
  };
  wrappers.Wrap(signature, "newInstance0",
                "(Ljava/lang/reflect/Constructor;[Ljava/lang/Object;)Ljava/lang/Object;", wrapper,
                &original);
}

}  // namespace

bool CalleeThrew(Jvmti jvmti, Jni jni, const PendingException& failure) {
  return jvmti.ClassSignature(jni.ClassOf(failure.get())) ==
         "Ljava/lang/reflect/InvocationTargetException;";
}

void HideAddedFields(NativeWrappers& wrappers) {
  wrappers.Wrap("Ljava/lang/Class;", "getDeclaredFields0", "(Z)[Ljava/lang/reflect/Field;",
                &GetDeclaredFields, &get_declared_fields);
}

void WatchReflectiveConstruction(NativeWrappers& wrappers) {
  WrapConstructorAccessor<0>(wrappers, "Ljdk/internal/reflect/NativeConstructorAccessorImpl;");
  WrapConstructorAccessor<1>(
      wrappers, "Ljdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor;");
}

}  // namespace startrail
