// Tells of the references that other native code stores, or keeps alive, through JNI.
#pragma once

#include <span>
#include <string_view>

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
  // For the JDK's internal Unsafe. `stored` is false after a comparison that failed.
  virtual void OnPut(Jni jni, bool stored, jobject holder, jlong offset, jobject target) = 0;
  virtual void OnNewGlobal(Jni jni, jobject object) = 0;
  virtual void OnDeleteGlobal(Jni jni, jobject object) = 0;
};

// The classes with native methods that write references.
struct WritingClasses {
  jclass system;
  jclass array;
  jclass unsafe;
  std::string_view reference;  // as in the name putReference
};

// For all threads, from now on. A process can have one observer.
[[nodiscard]] bool ObserveJniStores(Jni jni, const WritingClasses& classes,
                                    JniStoreObserver& observer);

}  // namespace startrail
