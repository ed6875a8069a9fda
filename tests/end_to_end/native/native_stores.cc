// The native methods of Deaths.java.
#include <jni.h>

#include <utility>

// NOLINTBEGIN(readability-identifier-naming): JNI gives these their names
extern "C" {

JNIEXPORT void JNICALL Java_Deaths_setField(JNIEnv* jni, jclass /*self*/, jobject holder,
                                            jobject target) {
  jfieldID field = jni->GetFieldID(jni->GetObjectClass(holder), "held", "Ljava/lang/Object;");
  jni->SetObjectField(holder, field, target);
}

JNIEXPORT void JNICALL Java_Deaths_setStatic(JNIEnv* jni, jclass self, jobject target) {
  jni->SetStaticObjectField(self, jni->GetStaticFieldID(self, "byNative", "Ljava/lang/Object;"),
                            target);
}

JNIEXPORT void JNICALL Java_Deaths_setElement(JNIEnv* jni, jclass /*self*/, jobjectArray array,
                                              jobject target) {
  jni->SetObjectArrayElement(array, 0, target);
}

JNIEXPORT void JNICALL Java_Deaths_copyFirst(JNIEnv* jni, jclass /*self*/, jclass system,
                                             jobject from, jobject to) {
  jmethodID copy =
      jni->GetStaticMethodID(system, "arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V");
  jni->CallStaticVoidMethod(system, copy, from, 0, to, 0, 1);
}

JNIEXPORT void JNICALL Java_Deaths_setFirst(JNIEnv* jni, jclass /*self*/, jclass arrays,
                                            jobject array, jobject target) {
  jmethodID set = jni->GetStaticMethodID(arrays, "set", "(Ljava/lang/Object;ILjava/lang/Object;)V");
  jni->CallStaticVoidMethod(arrays, set, array, 0, target);
}

JNIEXPORT void JNICALL Java_Deaths_put(JNIEnv* jni, jclass /*self*/, jobject unsafe, jobject put,
                                       jobject holder, jlong offset, jobject target) {
  jni->CallVoidMethod(unsafe, jni->FromReflectedMethod(put), holder, offset, target);
}

JNIEXPORT void JNICALL Java_Deaths_compare(JNIEnv* jni, jclass /*self*/, jobject unsafe,
                                           jobject method, jboolean exchanges, jobject holder,
                                           jlong offset, jobject expected, jobject target) {
  jmethodID id = jni->FromReflectedMethod(method);
  if (exchanges == JNI_TRUE) {
    jni->functions->CallNonvirtualObjectMethod(jni, unsafe, jni->GetObjectClass(unsafe), id, holder,
                                               offset, expected, target);
  } else {
    jni->CallBooleanMethod(unsafe, id, holder, offset, expected, target);
  }
}

JNIEXPORT void JNICALL Java_Deaths_hold(JNIEnv* jni, jclass /*self*/, jobject target) {
  static jobject held = nullptr;
  jni->DeleteGlobalRef(std::exchange(held, jni->NewGlobalRef(target)));
}
}
// NOLINTEND(readability-identifier-naming)
