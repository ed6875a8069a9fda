#include "agent/jvm/jni_stores.h"

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdint>
#include <string>
#include <type_traits>

// The linker's names for the start of the agent's library, and for the end of its code.
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start;  // NOLINT
extern "C" [[gnu::visibility("hidden")]] const char _etext;        // NOLINT

namespace startrail {
namespace {

JniStoreObserver* store_observer = nullptr;
JNINativeInterface_ original_stores;
jmethodID system_arraycopy = nullptr;
jmethodID array_set = nullptr;
std::array<jmethodID, 2> unsafe_puts = {};
std::array<jmethodID, 2> unsafe_comparisons = {};

bool IsForeign(const void* caller) {
  const auto address = [](const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); };
  return address(caller) < address(&__ehdr_start) || address(caller) >= address(&_etext);
}

void JNICALL SetField(JNIEnv* env, jobject holder, jfieldID field, jobject target) {
  original_stores.SetObjectField(env, holder, field, target);
  if (IsForeign(__builtin_return_address(0))) store_observer->OnField(env, holder, field, target);
}

void JNICALL SetStaticField(JNIEnv* env, jclass owner, jfieldID field, jobject target) {
  original_stores.SetStaticObjectField(env, owner, field, target);
  if (IsForeign(__builtin_return_address(0)))
    store_observer->OnStaticField(env, owner, field, target);
}

void JNICALL SetElement(JNIEnv* env, jobjectArray array, jsize index, jobject target) {
  original_stores.SetObjectArrayElement(env, array, index, target);
  if (IsForeign(__builtin_return_address(0)) && original_stores.ExceptionCheck(env) == JNI_FALSE)
    store_observer->OnElement(env, array, index, target);
}

// These two methods are native, so no probe sees what they write.
void JNICALL CallStaticA(JNIEnv* env, jclass owner, jmethodID method, const jvalue* given) {
  const auto of_copy = [&] { return std::span<const jvalue, 5>(given, 5); };
  if (method == system_arraycopy) store_observer->OnCopying(env, of_copy());
  original_stores.CallStaticVoidMethodA(env, owner, method, given);
  if (method != system_arraycopy && method != array_set) return;
  if (original_stores.ExceptionCheck(env) == JNI_TRUE) return;
  method == array_set ? store_observer->OnElement(env, given[0].l, given[1].i, given[2].l)
                      : store_observer->OnCopied(env, of_copy());
}

void JNICALL CallStaticV(JNIEnv* env, jclass owner, jmethodID method, va_list list) {
  if (method != system_arraycopy && method != array_set)
    return original_stores.CallStaticVoidMethodV(env, owner, method, list);
  std::array<jvalue, 5> given = {jvalue{.l = va_arg(list, jobject)},
                                 jvalue{.i = va_arg(list, jint)},
                                 jvalue{.l = va_arg(list, jobject)}};
  if (method == system_arraycopy) {
    given[3].i = va_arg(list, jint);
    given[4].i = va_arg(list, jint);
  }
  CallStaticA(env, owner, method, given.data());
}

void JNICALL CallStatic(JNIEnv* env, jclass owner, jmethodID method,
                        ...) {  // NOLINT: JNI's own form
  va_list list;
  va_start(list, method);
  CallStaticV(env, owner, method, list);
  va_end(list);
}

// The three forms of a function that calls an instance's method, which may be one of Unsafe's. The
// functions for a call that is not virtual have an owner.
template <typename Result, auto kCallA, auto kCallV, typename... Owner>
struct InstanceCall {
  static constexpr bool kPuts = std::is_void_v<Result>;

  static bool Writes(jmethodID method) {
    return std::ranges::count(kPuts ? unsafe_puts : unsafe_comparisons, method) != 0;
  }

  static Result JNICALL A(JNIEnv* env, jobject receiver, Owner... owner, jmethodID method,
                          const jvalue* given) {
    const auto call = [&] {
      return (original_stores.*kCallA)(env, receiver, owner..., method, given);
    };
    if (!Writes(method)) return call();
    const auto report = [&](bool stored) {
      store_observer->OnPut(env, stored, given[0].l, given[1].j, given[kPuts ? 2 : 3].l);
    };
    const auto has_returned = [&] { return original_stores.ExceptionCheck(env) == JNI_FALSE; };
    if constexpr (kPuts) {
      call();
      if (has_returned()) report(true);
    } else {
      const Result result = call();
      if (has_returned()) report(HasStored(env, result, given[2].l));
      return result;
    }
  }

  static Result JNICALL V(JNIEnv* env, jobject receiver, Owner... owner, jmethodID method,
                          va_list list) {
    if (!Writes(method)) return (original_stores.*kCallV)(env, receiver, owner..., method, list);
    std::array<jvalue, 4> given = {jvalue{.l = va_arg(list, jobject)},
                                   jvalue{.j = va_arg(list, jlong)},
                                   jvalue{.l = va_arg(list, jobject)}};
    if (!kPuts) given[3].l = va_arg(list, jobject);
    return A(env, receiver, owner..., method, given.data());
  }

  static Result JNICALL Listed(JNIEnv* env, jobject receiver, Owner... owner, jmethodID method,
                               ...) {  // NOLINT: JNI's own form
    va_list list;
    va_start(list, method);
    if constexpr (kPuts) {
      V(env, receiver, owner..., method, list);
      va_end(list);
    } else {
      const Result result = V(env, receiver, owner..., method, list);
      va_end(list);
      return result;
    }
  }

  static void Install(JNINativeInterface_& table, decltype(&Listed)& listed) {
    table.*kCallA = A;
    table.*kCallV = V;
    listed = Listed;
  }

  static bool HasStored(JNIEnv* /*env*/, jboolean set, jobject /*expected*/) {
    return set == JNI_TRUE;
  }
  static bool HasStored(JNIEnv* env, jobject found, jobject expected) {
    return original_stores.IsSameObject(env, found, expected) == JNI_TRUE;
  }
};

void ObserveInstanceCalls(JNINativeInterface_& table) {
  using T = JNINativeInterface_;
  InstanceCall<void, &T::CallVoidMethodA, &T::CallVoidMethodV>::Install(table,
                                                                        table.CallVoidMethod);
  InstanceCall<jboolean, &T::CallBooleanMethodA, &T::CallBooleanMethodV>::Install(
      table, table.CallBooleanMethod);
  InstanceCall<jobject, &T::CallObjectMethodA, &T::CallObjectMethodV>::Install(
      table, table.CallObjectMethod);
  InstanceCall<void, &T::CallNonvirtualVoidMethodA, &T::CallNonvirtualVoidMethodV, jclass>::Install(
      table, table.CallNonvirtualVoidMethod);
  InstanceCall<jboolean, &T::CallNonvirtualBooleanMethodA, &T::CallNonvirtualBooleanMethodV,
               jclass>::Install(table, table.CallNonvirtualBooleanMethod);
  InstanceCall<jobject, &T::CallNonvirtualObjectMethodA, &T::CallNonvirtualObjectMethodV,
               jclass>::Install(table, table.CallNonvirtualObjectMethod);
}

void FindWritingMethods(Jni jni, const WritingClasses& classes) {
  array_set = jni.StaticMethodId(classes.array, "set", "(Ljava/lang/Object;ILjava/lang/Object;)V");
  system_arraycopy =
      jni.StaticMethodId(classes.system, "arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V");
  const auto of_unsafe = [&](const char* verb, const char* suffix, const char* rest) {
    return jni.MethodId(classes.unsafe, (verb + std::string(classes.reference) + suffix).c_str(),
                        (std::string("(Ljava/lang/Object;JLjava/lang/Object;") + rest).c_str());
  };
  unsafe_puts = {of_unsafe("put", "", ")V"), of_unsafe("put", "Volatile", ")V")};
  unsafe_comparisons = {
      of_unsafe("compareAndSet", "", "Ljava/lang/Object;)Z"),
      of_unsafe("compareAndExchange", "", "Ljava/lang/Object;)Ljava/lang/Object;")};
}

jobject JNICALL NewGlobal(JNIEnv* env, jobject object) {
  jobject global = original_stores.NewGlobalRef(env, object);
  if (IsForeign(__builtin_return_address(0)) && global != nullptr)
    store_observer->OnNewGlobal(env, global);
  return global;
}

void JNICALL DeleteGlobal(JNIEnv* env, jobject global) {
  if (IsForeign(__builtin_return_address(0)) && global != nullptr)
    store_observer->OnDeleteGlobal(env, global);
  original_stores.DeleteGlobalRef(env, global);
}

}  // namespace

bool ObserveJniStores(Jni jni, const WritingClasses& classes, JniStoreObserver& observer) {
  FindWritingMethods(jni, classes);
  jvmtiEnv* jvmti = nullptr;
  if (jni.Vm()->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_11) != JNI_OK) return false;
  // A newer JVM's table is longer than our headers know, so the JVM makes the copy.
  JNINativeInterface_* table = nullptr;
  jvmtiError error = jvmti->GetJNIFunctionTable(&table);
  if (error == JVMTI_ERROR_NONE) {
    store_observer = &observer;
    original_stores = *table;
    table->SetObjectField = SetField;
    table->SetStaticObjectField = SetStaticField;
    table->SetObjectArrayElement = SetElement;
    table->CallStaticVoidMethod = CallStatic;
    table->CallStaticVoidMethodV = CallStaticV;
    table->CallStaticVoidMethodA = CallStaticA;
    ObserveInstanceCalls(*table);
    table->NewGlobalRef = NewGlobal;
    table->DeleteGlobalRef = DeleteGlobal;
    error = jvmti->SetJNIFunctionTable(table);
    jvmti->Deallocate(reinterpret_cast<unsigned char*>(table));
  }
  jvmti->DisposeEnvironment();
  return error == JVMTI_ERROR_NONE;
}

}  // namespace startrail
