// The native methods of NativeCalls, DeepStacks and NativeExit in programs/.
#include <jni.h>
#include <pthread.h>

#include <cstdlib>
#include <string>
#include <thread>

extern "C" JNIEXPORT void JNICALL Java_NativeCalls_repeat(JNIEnv* jni, jclass type, jint times) {
  jmethodID call_back = jni->GetStaticMethodID(type, "callBack", "(I)V");
  for (jint i = 0; i < times && !jni->ExceptionCheck(); ++i) {
    jni->CallStaticVoidMethod(type, call_back, i);
  }
}

extern "C" JNIEXPORT void JNICALL Java_NativeCalls_repeatOnAttachedThread(JNIEnv* jni, jclass type,
                                                                          jint times) {
  JavaVM* vm = nullptr;
  jni->GetJavaVM(&vm);
  auto* shared_type = static_cast<jclass>(jni->NewGlobalRef(type));
  std::thread([&] {
    std::string name = "attached";
    JavaVMAttachArgs arguments{JNI_VERSION_1_8, name.data(), nullptr};
    void* attached = nullptr;
    if (vm->AttachCurrentThread(&attached, &arguments) != JNI_OK) return;
    Java_NativeCalls_repeat(static_cast<JNIEnv*>(attached), shared_type, times);
    vm->DetachCurrentThread();
  }).join();
  jni->DeleteGlobalRef(shared_type);
}

extern "C" JNIEXPORT jdouble JNICALL Java_NativeCalls_add(JNIEnv* jni, jobject /*self*/, jboolean z,
                                                          jbyte b, jchar c, jshort s, jint i,
                                                          jlong j, jfloat f, jdouble d, jintArray a,
                                                          jbyte last) {
  return static_cast<jdouble>(j + z + b + c + s + i + jni->GetArrayLength(a) + last) + f + d;
}

extern "C" JNIEXPORT jbyte JNICALL Java_NativeCalls_negate(JNIEnv* /*jni*/, jclass /*type*/,
                                                           jbyte b) {
  return static_cast<jbyte>(-b);
}

extern "C" JNIEXPORT void JNICALL Java_DeepStacks_recurseOnAttachedThread(JNIEnv* jni,
                                                                          jclass type) {
  struct Call {
    JavaVM* vm;
    jclass type;
  } call{nullptr, static_cast<jclass>(jni->NewGlobalRef(type))};
  jni->GetJavaVM(&call.vm);
  const auto run = [](void* given) -> void* {
    auto [vm, shared_type] = *static_cast<Call*>(given);
    JNIEnv* own = nullptr;
    if (vm->AttachCurrentThread(reinterpret_cast<void**>(&own), nullptr) != JNI_OK) return nullptr;
    own->CallStaticVoidMethod(shared_type, own->GetStaticMethodID(shared_type, "recurse", "()V"));
    vm->DetachCurrentThread();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 256 << 10);
  pthread_t thread{};
  if (pthread_create(&thread, &attributes, run, &call) == 0) pthread_join(thread, nullptr);
}

extern "C" JNIEXPORT void JNICALL Java_NativeExit_exit(JNIEnv* /*jni*/, jclass /*type*/) {
  std::exit(9);
}
