// The native methods of programs/NativeCalls.java.
#include <jni.h>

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
