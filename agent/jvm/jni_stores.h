// Tells of the references that other native code stores, or keeps alive, through JNI.
#pragma once

#include <span>

#include "agent/jvm/jni.h"

namespace startrail {

// Each is called after the JVM's own function, but OnCopying and OnDeleteGlobal come before it.
class JniStoreObserver {
 public:
  virtual ~JniStoreObserver() = default;

  virtual void OnField(Jni jni, jobject holder, jfieldID field, jobject target) = 0;
  virtual void OnStaticField(Jni jni, jclass owner, jfieldID field, jobject target) = 0;
  virtual void OnElement(Jni jni, jobject array, jsize index, jobject target) = 0;
  // These have the arguments of System.arraycopy.
  virtual void OnCopying(Jni jni, std::span<const jvalue, 5> given) = 0;
  virtual void OnCopied(Jni jni, std::span<const jvalue, 5> given) = 0;
  virtual void OnNewGlobal(Jni jni, jobject object) = 0;
  virtual void OnDeleteGlobal(Jni jni, jobject object) = 0;
};

// For all threads, from now on. A process can have one observer. The classes are System and
// reflect.Array.
[[nodiscard]] bool ObserveJniStores(Jni jni, jclass system, jclass array,
                                    JniStoreObserver& observer);

}  // namespace startrail
