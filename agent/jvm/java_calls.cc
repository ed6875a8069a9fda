#include "agent/jvm/java_calls.h"

#include <cstdarg>
#include <type_traits>
#include <utility>

namespace startrail {
namespace {

using JniFunctions = JNINativeInterface_;

const JniFunctions* original_jni = nullptr;
const JniFunctions* intercepted = nullptr;
JavaCallRunner runner = nullptr;

void Run(JNIEnv* env, absl::FunctionRef<void()> call) {
  const JniFunctions* before = std::exchange(env->functions, original_jni);
  runner(env, call);
  env->functions = before;
}

template <auto kFunction, typename Result, typename... Arguments>
Result JNICALL Call(JNIEnv* env, Arguments... arguments) {
  if constexpr (std::is_void_v<Result>) {
    Run(env, [&] { (original_jni->*kFunction)(env, arguments...); });
  } else {
    Result result{};
    Run(env, [&] { result = (original_jni->*kFunction)(env, arguments...); });
    return result;
  }
}

// The form of a function that takes `...`, by way of the one that takes a va_list.
template <auto kListed, typename Result, typename... Targets>
Result JNICALL CallVariadic(JNIEnv* env, Targets... targets, jmethodID method, ...) {
  struct List {
    ~List() { va_end(arguments); }
    va_list arguments;
  } list;
  va_start(list.arguments, method);
  return (intercepted->*kListed)(env, targets..., method, list.arguments);
}

template <auto kPlain, auto kListed, auto kArray, typename Result, typename... Targets>
void InterceptForms(JniFunctions& table) {
  table.*kPlain = CallVariadic<kListed, Result, Targets...>;
  table.*kListed = Call<kListed>;
  table.*kArray = Call<kArray>;
}

#define STARTRAIL_INTERCEPT(name, ...)                                                \
  InterceptForms<&JniFunctions::name, &JniFunctions::name##V, &JniFunctions::name##A, \
                 __VA_ARGS__>(*table)
#define STARTRAIL_INTERCEPT_CALLS(Name, Result)                  \
  STARTRAIL_INTERCEPT(Call##Name##Method, Result, jobject);      \
  STARTRAIL_INTERCEPT(CallStatic##Name##Method, Result, jclass); \
  STARTRAIL_INTERCEPT(CallNonvirtual##Name##Method, Result, jobject, jclass)

}  // namespace

bool PrepareJavaCalls(Jni jni, JavaCallRunner new_runner) {
  auto* env = static_cast<JNIEnv*>(jni.address());
  jvmtiEnv* jvmti = nullptr;
  if (jni.Vm()->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_11) != JNI_OK) return false;
  // A newer JVM's table is longer than our headers know, so the JVM makes the copy.
  JniFunctions* table = nullptr;
  const jvmtiError error = jvmti->GetJNIFunctionTable(&table);
  jvmti->DisposeEnvironment();
  if (error != JVMTI_ERROR_NONE) return false;
  STARTRAIL_INTERCEPT_CALLS(Void, void);
  STARTRAIL_INTERCEPT_CALLS(Object, jobject);
  STARTRAIL_INTERCEPT_CALLS(Boolean, jboolean);
  STARTRAIL_INTERCEPT_CALLS(Byte, jbyte);
  STARTRAIL_INTERCEPT_CALLS(Char, jchar);
  STARTRAIL_INTERCEPT_CALLS(Short, jshort);
  STARTRAIL_INTERCEPT_CALLS(Int, jint);
  STARTRAIL_INTERCEPT_CALLS(Long, jlong);
  STARTRAIL_INTERCEPT_CALLS(Float, jfloat);
  STARTRAIL_INTERCEPT_CALLS(Double, jdouble);
  STARTRAIL_INTERCEPT(NewObject, jobject, jclass);
  // These run a class's initialiser.
  table->FindClass = Call<&JniFunctions::FindClass>;
  table->GetMethodID = Call<&JniFunctions::GetMethodID>;
  table->GetStaticMethodID = Call<&JniFunctions::GetStaticMethodID>;
  table->GetFieldID = Call<&JniFunctions::GetFieldID>;
  table->GetStaticFieldID = Call<&JniFunctions::GetStaticFieldID>;
  original_jni = env->functions;
  intercepted = table;
  runner = new_runner;
  return true;
}

void InterceptJavaCalls(Jni jni) { static_cast<JNIEnv*>(jni.address())->functions = intercepted; }

}  // namespace startrail
