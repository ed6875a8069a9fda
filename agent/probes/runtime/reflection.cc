#include "agent/probes/runtime/reflection.h"

#include <string>

#include "agent/core/engine_needs.h"
#include "agent/core/jvm_handles.h"

namespace startrail {
namespace {

Session* session = nullptr;
SlowAllocations* allocations = nullptr;

// Sets a pending exception aside, so that JNI can be used, and then raises it again.
class PendingException {
 public:
  explicit PendingException(JNIEnv* jni) : jni_(jni), exception_(jni->ExceptionOccurred()) {
    jni->ExceptionClear();
  }
  PendingException(const PendingException&) = delete;
  PendingException& operator=(const PendingException&) = delete;
  ~PendingException() {
    if (exception_ != nullptr) jni_->Throw(exception_);
  }
  std::string Signature() const {
    return ClassSignature(session->jvmti(), jni_->GetObjectClass(exception_));
  }

 private:
  JNIEnv* jni_;
  jthrowable exception_;
};

jobjectArray WithoutAddedFields(JNIEnv* jni, jclass type, jobjectArray fields) {
  const std::string signature = ClassSignature(session->jvmti(), type);
  if (signature != "Ljava/lang/Thread;" && signature != "Ljava/lang/Class;") return fields;
  jsize kept = jni->GetArrayLength(fields);
  if (kept == 0) return fields;
  jclass field_class = jni->GetObjectClass(jni->GetObjectArrayElement(fields, 0));
  // They come last.
  while (kept > 0 &&
         StringField(jni, jni->GetObjectArrayElement(fields, kept - 1), field_class, "name")
             .starts_with(kAddedFieldPrefix)) {
    --kept;
  }
  jobjectArray shorter = jni->NewObjectArray(kept, field_class, nullptr);
  for (jsize i = 0; shorter != nullptr && i < kept; ++i) {
    const LocalFrame frame(jni);
    jni->SetObjectArrayElement(shorter, i, jni->GetObjectArrayElement(fields, i));
  }
  return shorter;
}

jobjectArray (*get_declared_fields)(JNIEnv*, jclass, jboolean) = nullptr;

jobjectArray JNICALL GetDeclaredFields(JNIEnv* jni, jclass type, jboolean public_only) {
  jobjectArray fields = get_declared_fields(jni, type, public_only);
  try {
    if (fields != nullptr) return WithoutAddedFields(jni, type, fields);
  } catch (const std::exception& error) {
    session->Contain(error);
  }
  return fields;
}

using NewInstanceFunction = jobject(JNIEnv*, jclass, jobject, jobjectArray);

jobject Construct(NewInstanceFunction* original, JNIEnv* jni, jclass self, jobject constructor,
                  jobjectArray arguments) {
  jobject result = nullptr;
  bool called = false;
  try {
    ThreadState& thread = session->threads().Current();
    const Site site = session->sites().At(jni, 1);
    if (thread.recording() && !session->threads().ProbesAreOff(jni, thread)) {
      auto* type = static_cast<jclass>(jni->GetObjectField(
          constructor,
          jni->GetFieldID(jni->GetObjectClass(constructor), "clazz", "Ljava/lang/Class;")));
      const size_t waiting = thread.unconstructed.size();
      const ClassId class_id = session->classes().IdOf(jni, type);
      const ObjectId id = allocations->Expect(thread, class_id);
      called = true;
      result = original(jni, self, constructor, arguments);
      const PendingException failure(jni);
      // Any other failure comes before the constructor is called.
      if (result != nullptr ||
          failure.Signature() == "Ljava/lang/reflect/InvocationTargetException;") {
        allocations->RecordInstance(jni, thread, type, class_id, id, site);
        allocations->Abandon(thread, waiting);
      } else if (thread.unconstructed.size() > waiting) {
        allocations->Abandon(thread, waiting + 1);
        thread.unconstructed.pop_back();
      }
    }
  } catch (const std::exception& error) {
    session->Contain(error);
  }
  return called ? result : original(jni, self, constructor, arguments);
}

template <int kAccessor>
void WrapAccessor(NativeWrappers& wrappers, std::string_view signature, std::string_view name) {
  if (!session->spec().scope.CoversMethod(name, "newInstance")) return;
  static NewInstanceFunction* original = nullptr;
  NewInstanceFunction* wrapper = [](JNIEnv* jni, jclass self, jobject constructor,
                                    jobjectArray arguments) {
    return Construct(original, jni, self, constructor, arguments);
  };
  wrappers.Wrap(signature, "newInstance0",
                "(Ljava/lang/reflect/Constructor;[Ljava/lang/Object;)Ljava/lang/Object;", wrapper,
                &original);
}

}  // namespace

void HideAddedFields(Session& current, NativeWrappers& wrappers) {
  session = &current;
  wrappers.Wrap("Ljava/lang/Class;", "getDeclaredFields0", "(Z)[Ljava/lang/reflect/Field;",
                &GetDeclaredFields, &get_declared_fields);
}

void WatchReflectiveConstruction(Session& current, NativeWrappers& wrappers,
                                 SlowAllocations& slow_allocations) {
  session = &current;
  allocations = &slow_allocations;
  WrapAccessor<0>(wrappers, "Ljdk/internal/reflect/NativeConstructorAccessorImpl;",
                  "jdk.internal.reflect.NativeConstructorAccessorImpl");
  WrapAccessor<1>(wrappers, "Ljdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor;",
                  "jdk.internal.reflect.DirectConstructorHandleAccessor$NativeAccessor");
}

}  // namespace startrail
