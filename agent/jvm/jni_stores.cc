#include "agent/jvm/jni_stores.h"

#include <cstdint>

// The linker's names for the start of the agent's library, and for the end of its code.
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start;  // NOLINT
extern "C" [[gnu::visibility("hidden")]] const char _etext;        // NOLINT

namespace startrail {
namespace {

JniStoreObserver* store_observer = nullptr;
JNINativeInterface_ original_stores;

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

bool ObserveJniStores(Jni jni, JniStoreObserver& observer) {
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
    table->NewGlobalRef = NewGlobal;
    table->DeleteGlobalRef = DeleteGlobal;
    error = jvmti->SetJNIFunctionTable(table);
    jvmti->Deallocate(reinterpret_cast<unsigned char*>(table));
  }
  jvmti->DisposeEnvironment();
  return error == JVMTI_ERROR_NONE;
}

}  // namespace startrail
